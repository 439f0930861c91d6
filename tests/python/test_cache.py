import os
from pathlib import Path

import pytest
import torch
from training import Twins, stack, train

from remat.torch import measure, solving


def plan_once(budget="55%"):
    twins = Twins(stack(), budget)
    twins.run(train, torch.randn(1024, 32))
    return twins.plan


def test_costs_and_plans_are_reused_for_the_same_settings(monkeypatch):
    first = plan_once()
    monkeypatch.setattr(measure, "measure", lambda *_: pytest.fail("measured again"))
    assert plan_once("70%").budget > first.budget
    monkeypatch.setattr(solving, "attempt", lambda *_, **__: pytest.fail("planned again"))
    again = plan_once()
    assert (again.steps, again.lower_bound) == (first.steps, first.lower_bound)


def test_damaged_entries_are_made_again():
    plan_once()
    for index, entry in enumerate(sorted(Path(os.environ["REMAT_CACHE"]).rglob("*.json"))):
        entry.write_text("[[0, 1], 0]" if "plans" in entry.parent.name else ["{", "[1]"][index % 2])
    assert plan_once().recomputations > 0


def test_a_cache_that_cannot_be_written_only_warns():
    Path(os.environ["REMAT_CACHE"]).write_text("a file")
    with pytest.warns(UserWarning, match="REMAT_CACHE"):
        plan_once()
