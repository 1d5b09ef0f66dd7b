"""Refuses to build from a clone without symbolic links, whose wheel would lack four packages."""

from pathlib import Path

from setuptools import setup

for name in ("schemas", "stream", "training", "triton_models"):
    if not Path("src/newsieve", name).is_dir():
        raise SystemExit(
            f"src/newsieve/{name} should be a link to the folder {name}/. "
            "Clone again with: git clone -c core.symlinks=true"
        )

setup()
