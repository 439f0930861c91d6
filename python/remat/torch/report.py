"""A step's plan, whose report opens with the answer."""

from __future__ import annotations

import csv
import itertools
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from .._core import rounded_bytes
from ..plan import Plan, PlanFormat

_KINDS = ("weights", "gradients", "optimizer", "activations", "other")
_LABELS = {"other": "Inputs and reserve"}


class Span(NamedTuple):
    """A gradient, by the operators that make it and free it."""

    maker: int
    end: int | None
    size: int


class Usage(NamedTuple):
    """What the bytes of a step's graph are for. All the rest is activations."""

    resident: Mapping[str, int]
    gradients: Sequence[Span]
    # What the optimizer allocates, by the operator in which it does.
    updates: Mapping[int, int]


class Shortfall(NamedTuple):
    """Of a step that does not fit."""

    leanest: Plan
    # Each would make it fit.
    remedies: Sequence[str]


class StepPlan(Plan):
    """The plan of a PyTorch step."""

    def __init__(self, plan: Plan, usage: Usage, split_cost: float | None, shortfall: Shortfall | None = None) -> None:
        super().__init__(plan.graph, plan._outcome)
        self._usage, self._split_cost, self._shortfall = usage, split_cost, shortfall

    @property
    def splits(self) -> dict[str, int]:
        """The number of pieces, for each module that is split."""
        rows = self._shown._facts.get("breakdown", {}).get("modules", ())
        return {row["name"]: row["pieces"] for row in rows if "pieces" in row}

    @property
    def memory(self) -> dict[str, int]:
        """The bytes of each kind at the peak. Without a plan, they are those of the least budget."""
        return max(self._memory_by_run, key=lambda kinds: sum(kinds.values()))

    @property
    def _shown(self) -> Plan:
        return self._shortfall.leanest if self._shortfall else self

    @cached_property
    def _memory_by_run(self) -> list[dict[str, int]]:
        runs, (resident, spans, updates) = _memory_during(self._shown), self._usage
        first = {op: place for place, (op, _) in reversed(list(enumerate(runs)))}
        changes = [0] * (len(runs) + 1)
        for maker, end, size in spans:
            changes[first[maker]] += size
            changes[len(runs) if end is None else first[end] + 1] -= size
        table = []
        for (op, total), gradients in zip(runs, itertools.accumulate(changes), strict=False):
            made = {"gradients": gradients, "optimizer": updates.get(op, 0)}
            made["activations"] = total - sum(resident.values()) - sum(made.values())
            table.append({kind: resident.get(kind, 0) + made.get(kind, 0) for kind in _KINDS})
        return table

    def __str__(self) -> str:
        return self._answer() + super().__str__()

    def text(self, format: PlanFormat = "text") -> str:
        return (self._answer() if format == "text" else "") + super().text(format)

    def _answer(self) -> str:
        plan = self._shown
        budget = "with no limit" if self.budget is None else f"in {rounded_bytes(self.budget)}"
        added = f"{(plan.time - plan.base_time) / plan.base_time:.1%}"
        if self._shortfall is None:
            lines = [
                f"It fits {budget}, with a peak of {rounded_bytes(plan.peak)}. Recomputing adds {added} to the time."
            ]
        else:
            verdict = "It does not fit" if self.status == "infeasible" else "No plan was found that fits"
            lines = [f"{verdict} {budget}. It needs {rounded_bytes(plan.peak)}, where recomputing adds {added}."]
            lines += ["It would fit with:", *(f"  {remedy}" for remedy in self._shortfall.remedies)]
        if (cost := self._split_cost) is not None:
            lines[0] += f" Splitting adds {cost:.1%}." if cost >= 0 else f" Splitting saves {-cost:.1%}."
        rows = [("Memory", "At the peak", "At most")]
        for kind, size in self.memory.items():
            most = max(kinds[kind] for kinds in self._memory_by_run)
            rows.append((_LABELS.get(kind, kind.capitalize()), rounded_bytes(size), rounded_bytes(most)))
        return "\n".join([*lines, "", *(f"{name:<18}{peak:>13}{most:>13}" for name, peak, most in rows), "", ""])


def _memory_during(plan: Plan) -> list[tuple[int, int]]:
    """For each run, its operator and the bytes in use."""
    return [(int(row["id"]), int(row["memory_during"])) for row in csv.DictReader(plan.text("csv").splitlines())]
