"""The package as users install it, outside the checkout, and the steps of ./run cuda."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(folder, *command, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=folder, env=inherited | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install_and_run_example(folder, *what, **variables):
    site = str(folder / "site")
    run(folder, sys.executable, "-m", "pip", "install", "--no-index", "--target", site, *what, **variables)
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    (folder / "example.py").write_text(f"{example}\nassert remat.__file__.startswith({site!r})\n")
    assert re.search(r"Peak: ", run(folder, sys.executable, "example.py", PYTHONPATH=site))
    assert "<remat-plan" in (folder / "plan.html").read_text()


def test_the_wheel(tmp_path):
    (wheel,) = (ROOT / "build" / "wheel").glob("*.whl")
    install_and_run_example(tmp_path, wheel)


def test_a_git_url(tmp_path):
    repository = tmp_path / "repository"
    for name in run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, repository / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--message=Snapshot"]):
        run(repository, "git", *arguments)
    # The page's script is at hand, and with this layout ccache has the objects.
    variables = {"REMAT_EMBED": str(ROOT / "build" / "site" / "remat-plan.js"), "CCACHE_BASEDIR": str(tmp_path)}
    options = ["--no-build-isolation", "-Cbuild-dir=build/python"]
    install_and_run_example(tmp_path, *options, f"git+{repository.as_uri()}", TMPDIR=str(tmp_path), **variables)


# The real build from the stage is what the newest PyTorch's short tests run on. These stand in for it and for a GPU.
GPU_MACHINE = {
    "build/offline/builder/scikit_build_core/__init__.py": "",
    "build/offline/builder/scikit_build_core/build.py": """
import os, zipfile
def build_wheel(folder, settings):
    os.mkdir(folder)
    with zipfile.ZipFile(f"{folder}/remat.whl", "w") as wheel:
        wheel.writestr("remat.py", "")
""",
    "installed/torch.py": """
import os, types
__version__ = "2.11"
cuda = types.SimpleNamespace(is_available=lambda: "NO_GPU" not in os.environ, get_device_name=lambda: "a GPU")
""",
    "python/scripts/bench.py": "import sys, remat; print('Benchmark', *sys.argv[1:])",
    "tests/python/test_unmarked.py": "import absent_library",
    # The marker's name is apart, or ./run would take this very file for one with such tests.
    "tests/python/test_marked.py": f"""
import os, pytest, remat
@pytest.mark.{"cuda"}
def test_marked(): assert "BROKEN" not in os.environ
def test_unmarked(): assert False
""",
}


@pytest.fixture
def run_cuda(tmp_path):
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    shutil.copy(ROOT / "run", tmp_path)
    for name, text in GPU_MACHINE.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    def start(*arguments, **variables):
        machine = {"PATH": os.environ["PATH"], "HOME": tmp_path, "PYTHONPATH": tmp_path / "installed"}
        machine["REMAT_PYTHON"] = sys.executable
        command = [tmp_path / "run", "cuda", *arguments]
        return subprocess.run(command, env=machine | variables, capture_output=True, text=True)

    return start


def test_a_gpu_gets_the_marked_tests_and_then_the_benchmark(run_cuda):
    done = run_cuda("--rounds", "3")
    assert done.returncode == 0, done.stderr
    assert re.search(r"on a GPU.*1 passed, 1 deselected.*Benchmark --device cuda --rounds 3", done.stdout, re.DOTALL)


def test_a_failure_on_the_gpu_still_gets_the_benchmark(run_cuda):
    done = run_cuda(BROKEN="1")
    assert done.returncode == 2
    assert "The CUDA tests failed" in done.stderr
    assert "Benchmark" in done.stdout


def test_without_a_gpu_it_builds_and_fails(run_cuda, tmp_path):
    done = run_cuda(NO_GPU="1")
    assert (done.returncode, done.stdout) == (2, "")
    assert "finds no CUDA device" in done.stderr
    assert (tmp_path / "build" / "python-cuda-site" / "remat.py").exists()


def test_without_the_stage_it_says_how_to_make_it(run_cuda, tmp_path):
    shutil.rmtree(tmp_path / "build" / "offline")
    done = run_cuda()
    assert done.returncode == 2
    assert "Run ./run stage" in done.stderr


def test_another_python_is_built_for_afresh(run_cuda, tmp_path):
    run_cuda(NO_GPU="1")
    stale = tmp_path / "build" / "python-cuda" / "CMakeCache.txt"
    stale.touch()
    run_cuda(NO_GPU="1")
    assert stale.exists()
    (tmp_path / "other").symlink_to(sys.executable)
    assert "The package is built" in run_cuda(NO_GPU="1", REMAT_PYTHON=tmp_path / "other").stderr
    assert not stale.exists()
