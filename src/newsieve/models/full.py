"""Puts the `full` bundle together on first use, from hub weights and the parts that ship."""

import logging
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from newsieve.models.bundle import SHIPPED, Bundle, write_bundle
from newsieve.schemas.errors import needs_extra

log = logging.getLogger(__name__)

ADAPTERS = "adapters.safetensors"


def assemble_full() -> Bundle:
    """`compact` with a base-size encoder in place of its own, and ViLBERT. Kept in the cache."""
    compact, shipped = Bundle.open("compact"), Bundle.read(SHIPPED / "full")
    folder = user_cache_path("newsieve") / f"{shipped.version}-{compact.version}"
    if folder.exists():
        return Bundle.read(folder)
    with needs_extra("torch"):
        import torch  # noqa: F401
        from filelock import FileLock
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Triton's model processes, and workers, may all come here at once.
    with FileLock(folder.parent / "full.lock"), tempfile.TemporaryDirectory() as scratch:
        if folder.exists():
            return Bundle.read(folder)
        log.info("Putting the full bundle together in %s. This is done once.", folder)
        parts = {**compact.parts, **shipped.parts, "bert": Path(scratch)}
        _build_encoder(parts.pop("adapters") / ADAPTERS, parts["bert"])
        built_from = {"bert": shipped.part_digest("adapters")}
        return write_bundle(
            folder, shipped.manifest.model_copy(update={"built_from": built_from}), parts
        )


def _build_encoder(adapters: Path, out: Path) -> None:
    from safetensors import safe_open
    from safetensors.torch import load_file

    from newsieve.models.bert.adapters import apply_weights
    from newsieve.models.bert.export import export
    from newsieve.models.bert.pretrained import load_pretrained, save_tokenizer

    with safe_open(adapters, "pt") as file:
        name = file.metadata()["pretrained"]
    encoder = load_pretrained(name)
    apply_weights(encoder, load_file(adapters))
    export(encoder, out)
    save_tokenizer(name, out)
