import shutil
import subprocess
import sys

import pytest

from support.servers import ROOT


def test_a_clone_without_symbolic_links_fails_to_build(tmp_path):
    shutil.copy(ROOT / "setup.py", tmp_path)
    (tmp_path / "src/newsieve").mkdir(parents=True)
    # What git leaves in place of a link.
    (tmp_path / "src/newsieve/schemas").write_text("../../schemas")
    build = subprocess.run(
        [sys.executable, "setup.py", "bdist_wheel"], cwd=tmp_path, capture_output=True, text=True
    )
    assert build.returncode != 0
    assert "core.symlinks=true" in build.stderr


def wheel(scratch):
    subprocess.run(["git", "clone", "--quiet", ROOT, scratch / "clone"], check=True)
    pip_wheel = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "./clone"]
    subprocess.run(pip_wheel, cwd=scratch, check=True)
    shutil.rmtree(scratch / "clone")
    return next(scratch.glob("*.whl"))


def git_url(scratch):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.long
@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_last_commit_runs_its_demo_in_an_empty_environment(source, tmp_path):
    programs = tmp_path / "environment/bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    subprocess.run([programs / "pip", "install", "--quiet", source(tmp_path)], check=True)
    demo = subprocess.run(
        [programs / "newsieve", "demo"], cwd=tmp_path, stdout=subprocess.PIPE, text=True, check=True
    )
    assert "satire" in demo.stdout
    assert not list(programs.parent.glob("lib/*/site-packages/torch"))
