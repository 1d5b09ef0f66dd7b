import numpy as np
import pytest

from newsieve.models.topics.scoring import ClassScorer, TopicFinder
from newsieve.models.topics.tensor import CpuTensor
from support.planted_topics import documents, fitted, planted_snapshot, texts_of, themes


@pytest.mark.parametrize("rank", [1, 20, 32])
def test_the_gpu_kernel_gives_the_counts_and_likelihood_of_the_cpu(kernel_device, rank):
    cuda_tensor = pytest.importorskip("newsieve.models.topics.cuda_tensor")
    rng = np.random.default_rng(rank)
    triples = rng.integers(30, size=(333, 3), dtype=np.int32)
    factors = rng.random((30, rank), np.float32)

    found = cuda_tensor.CudaTensor(triples, kernel_device).expect(factors)

    expected = CpuTensor(triples).expect(factors)
    np.testing.assert_allclose(found.counts, expected.counts, rtol=1e-4)
    assert found.log_likelihood == pytest.approx(expected.log_likelihood, abs=1e-4)


def test_torch_scores_as_numpy_does(kernel_device):
    from newsieve.models.topics.torch_arrays import TorchArrays

    arrays, snapshot = TorchArrays(kernel_device), planted_snapshot()
    classes = list(snapshot.classes.values())
    texts = documents(["", *texts_of(themes(4), 50), themes(1)[0].words[0]])

    topics = TopicFinder(snapshot.model, arrays)(texts)
    margins = ClassScorer(classes, arrays)(texts).margins()

    np.testing.assert_array_equal(topics, TopicFinder(snapshot.model)(texts))
    np.testing.assert_allclose(margins, ClassScorer(classes)(texts).margins(), atol=1e-4)


@pytest.mark.gpu
def test_a_fit_on_the_gpu_recovers_planted_topics():
    model = fitted(texts_of(themes(5), 2000), 5, device="cuda")
    assert min(theme.cosines(model).max() for theme in themes(5)) >= 0.95
