"""Topic models from documents: a batch fit, and an update from more documents."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from newsieve.features.arrays import Ints
from newsieve.features.documents import Documents
from newsieve.models.network import Device
from newsieve.models.topics.em import fit_counts, update_counts
from newsieve.models.topics.model import TopicModel
from newsieve.models.topics.settings import TopicSettings
from newsieve.models.topics.tensor import CountTensor, CpuTensor
from newsieve.schemas.errors import InputError, needs_extra


def highest_rank(documents: Documents) -> int:
    """A topic takes at least a text and three words of its own."""
    usable = documents.with_triples()
    return min(len(usable.lengths), -(-len(np.unique(usable.terms)) // 3))


def fit(
    documents: Documents, spellings: Mapping[int, str], settings: TopicSettings, prefix: str = ""
) -> tuple[TopicModel, list[float]]:
    """The model, largest topic first, and the mean log probability of a triple at each step."""
    _check_size(documents, settings.rank)
    documents = documents.with_triples()
    terms, rows, uses = np.unique(documents.terms, return_inverse=True, return_counts=True)
    tensor = _tensor(documents.triples(rows), settings.device)
    counts, steps = fit_counts(tensor, uses.astype(np.float32), settings.rank, settings.seed)
    counts = np.ascontiguousarray(counts[:, np.argsort(-counts.sum(axis=0))])
    ids = [f"{prefix}{number + 1}" for number in range(settings.rank)]
    return TopicModel(terms, [spellings[term] for term in terms.tolist()], counts, ids), steps


def update(
    model: TopicModel, documents: Documents, spellings: Mapping[int, str], device: Device = "cpu"
) -> TopicModel:
    """The model once it has also learned from these documents, and their new words."""
    documents = documents.with_triples()
    if not len(documents.lengths):
        return model
    model = model.with_terms(documents.terms, spellings)
    tensor = _tensor(documents.triples(model.rows(documents.terms)), device)
    return replace(model, counts=update_counts(model.counts, tensor))


def _tensor(triples: Ints, device: Device) -> CountTensor:
    if device == "cpu":
        return CpuTensor(triples)
    with needs_extra("torch"):
        from newsieve.models.topics.cuda_tensor import CudaTensor
        from newsieve.models.topics.torch_arrays import gpu
    return CudaTensor(triples, gpu())


def _check_size(documents: Documents, rank: int) -> None:
    highest = highest_rank(documents)
    if not highest:
        raise InputError(
            "no text has three words that are not stop words, so there are no topics to find."
        )
    if rank > highest:
        raise InputError(
            f"there is too little text for {rank} topics: each needs a text and three words of "
            f"its own, stop words aside. Add text, or lower --rank to {highest} or less."
        )
