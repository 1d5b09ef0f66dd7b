import numpy as np
import pytest
import torch
import transformers

from newsieve.models.vilbert.regions import RegionExtractor, pool_regions
from newsieve.models.vilbert.request import pack, thumbnail
from newsieve.models.vilbert.serving import VilbertNetwork
from support.picture_samples import scene

THUMBNAILS = np.stack([thumbnail(scene(seed)) for seed in range(3)])


def test_a_box_gets_the_mean_of_what_it_covers_and_the_mean_of_all_comes_first():
    feature_map = torch.tensor([[[[1.0, 2.0], [3.0, 4.0]]]])
    corners = torch.tensor([[[0.5, 0, 1, 0.5], [0, 0.25, 0.5, 1]]])
    features, boxes = pool_regions(feature_map, corners)
    assert features.flatten().tolist() == pytest.approx([(2 + 7 / 3) / 2, 2, 7 / 3])
    assert boxes[0].tolist() == [[0, 0, 1, 1, 1], [0.5, 0, 1, 0.5, 0.25], [0, 0.25, 0.5, 1, 0.375]]


def test_a_detector_gives_each_picture_its_own_boxes(tmp_path, pair_settings):
    torch.manual_seed(0)
    backbone = transformers.ResNetConfig.from_pretrained(
        pair_settings.regions.backbone, out_features=["stage3"]
    )
    sizes = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    detr = transformers.DetrConfig(backbone_config=backbone, d_model=32, init_std=0.2, **sizes)
    transformers.DetrForObjectDetection(detr).save_pretrained(tmp_path)
    config = pair_settings.regions.model_copy(
        update={"kind": "detector", "detector": str(tmp_path)}
    )

    _, boxes = RegionExtractor(config, 2, "cpu")(THUMBNAILS[:2])
    assert boxes.shape == (2, 5, 5)
    assert ((boxes >= 0) & (boxes <= 1)).all()
    assert not torch.equal(boxes[0], boxes[1])


def test_regions_are_found_once_and_a_score_ignores_its_batch(vilbert_bundle, monkeypatch):
    extracted, extract = [], RegionExtractor.__call__

    def counting(self, thumbnails):
        extracted.extend(thumbnails)
        return extract(self, thumbnails)

    monkeypatch.setattr(RegionExtractor, "__call__", counting)
    network = VilbertNetwork(vilbert_bundle.parts["vilbert"], "cpu")
    captions = ["red", "the box in the picture is blue", "", "kırmızı", "green", "a red square"]
    pictures = THUMBNAILS[[0, 0, 1, 2, 1, 0]]
    together = network(pack(captions, pictures))["logits"][:, 1]
    alone = [
        network(pack([caption], [picture]))["logits"][0, 1]
        for caption, picture in zip(captions, pictures, strict=True)
    ]
    assert together == pytest.approx(alone, abs=1e-5)
    assert len(extracted) == 3
