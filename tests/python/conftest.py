import gc
import sys

import pytest

pytest.register_assert_rewrite("training")


@pytest.fixture(autouse=True)
def fresh_state(monkeypatch, tmp_path):
    monkeypatch.setenv("REMAT_CACHE", str(tmp_path / "cache"))
    if torch := sys.modules.get("torch"):
        torch.compiler.reset()
        torch.manual_seed(0)
    # Each collection within the test would otherwise go through all the libraries' objects.
    gc.collect()
    gc.freeze()
