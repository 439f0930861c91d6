"""Asking the core for a step's plan, unless an earlier plan serves."""

from __future__ import annotations

import gc
from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from .._core import __version__, exact_bytes
from ..errors import InputError, NoPlanError
from ..plan import Plan
from ..search import check, min_memory, solve, sweep
from . import cache
from .budget import Budget
from .distributed import agreed
from .options import Options
from .piece import Task
from .rehearsal import END_NAME, OPTIMIZER_NAME, TURN_NAME
from .residents import Residents
from .step import Step
from .tape import Tape

_PLACES = {
    TURN_NAME: "the model's outputs and their loss",
    END_NAME: "what the whole model leaves at the end",
    OPTIMIZER_NAME: "the optimizer's step",
}
_MOST_SOLVES = 3
# The budgets of the plans that are kept at hand for other shapes.
_RUNGS = ["unlimited", *(f"{100 * 0.75**rung:.0f}%" for rung in range(1, 10))]


class Planned(NamedTuple):
    plan: Plan
    # For each run on the tape, its forward and backward tasks.
    passes: Sequence[tuple[tuple[Task, ...], tuple[Task, ...] | None]]
    # Whether the search was for these very shapes.
    tailored: bool
    training: bool
    # The nanoseconds of recomputing, for each operator.
    waste: float


class _Found(NamedTuple):
    plan: Plan
    order: list[int]


class Planner:
    def __init__(self, options: Options) -> None:
        self.budget = Budget(options.budget)
        self._options = options
        # For each structure of step, orders from the fastest to the leanest.
        self._ladders: cache.Recent[Hashable, list[list[int]]] = cache.Recent(32)

    def plan(
        self, rehearse: Callable[[bool], Tape], residents: Residents, *, lean: bool, afresh: bool, note: str = ""
    ) -> tuple[Planned, Planned]:
        """The plan for the step that is under way, and for later ones like it. They differ if this one is lean.

        `rehearse` gives the tape, on request as if all gradients existed. Raises NoPlanError, with the `note`.
        """
        tape = rehearse(False)
        later = Step(tape, residents)
        now = Step(tape, residents, lean=True) if lean else later
        # A percentage keeps its bytes if it can: half of a small batch's peak may be less than its gradients.
        budget = self.budget.settled if self.budget.is_share else None
        planned = None if budget is None else self._fit(now, budget, afresh)
        if budget is None or planned is None:
            budget = max(budget or 0, self.budget.for_step(later.graph, later.training))
            planned = self._fit(now, budget, afresh)
        if planned is None:
            raise self._refusal(now, Step(rehearse(True), residents, lean), budget, note)
        if later.training:
            self.budget.settle(budget)
        return planned, (self._fit(later, budget, afresh) if lean else None) or planned

    def _fit(self, step: Step, budget: int, afresh: bool) -> Planned | None:
        ladder = self._ladders.get(step.structure)
        found = _fastest(step, ladder, budget) if ladder and not afresh else None
        tailored = found is None
        if found is None:
            found = self._search(step, budget)
            if found and step.varies and not (afresh and ladder):
                rungs = sweep(step.graph, _RUNGS, effort="quick", gap=3, progress=self._options.progress)
                plans = sorted([found.plan, *filter(None, rungs)], key=lambda plan: (plan.time, -plan.peak))
                self._ladders.put(step.structure, [step.runnable(_order(plan)) for plan in plans])
                # Tracing has left much garbage, which would otherwise stall one of the quick steps to come.
                gc.collect()
        return found and Planned(found.plan, step.passes(found.order), tailored, step.training, step.waste(found.order))

    @property
    def _settings(self) -> dict[str, Any]:
        names = ("effort", "seed", "gap", "time_limit")
        return {name: getattr(self._options, name) for name in names}

    def _search(self, step: Step, budget: int) -> _Found | None:
        key = f"{__version__} {budget} {self._settings} {step.graph.text()}"
        entry = cache.load("plans", key)
        if _restored(step, budget, entry) is None:
            entry = self._solve(step, budget)
            if entry is None:
                return None
            cache.store("plans", key, entry)
        return _restored(step, budget, agreed(key, entry))

    def _solve(self, step: Step, budget: int) -> list[Any] | None:
        """An order and a lower bound on the time."""
        aim, bound = budget, 0
        for _ in range(_MOST_SOLVES):
            plan = solve(step.graph, aim, **self._settings, progress=self._options.progress)
            if not plan:
                break
            bound = bound or int(plan.lower_bound)
            order = step.runnable(_order(plan))
            # Moving runs into their pieces' passes may have raised the peak.
            excess = check(step.graph, order, "unlimited").peak - budget
            if excess <= 0:
                return [order, bound]
            aim = plan.peak - excess
        if not bound and plan.status == "infeasible":
            return None
        # A refusal names this order's peak as the least budget, which must then work.
        leanest = self._leanest(step)
        return [leanest.order, bound] if leanest.plan.peak <= budget else None

    def _leanest(self, step: Step) -> _Found:
        order = step.runnable(_order(min_memory(step.graph, **self._settings, progress=self._options.progress)))
        return _Found(check(step.graph, order, "unlimited"), order)

    def _refusal(self, step: Step, accumulating: Step, budget: int, note: str) -> NoPlanError:
        alone = self._leanest(step).plan.peak
        same = accumulating.graph.resident == step.graph.resident
        least = alone if same else max(alone, self._leanest(accumulating).plan.peak)
        # A search just below the least budget tells what stands in the way.
        failed = solve(step.graph, min(budget, alone - 1), effort="quick", seed=self._options.seed)
        verdict = "No plan fits" if failed.status == "infeasible" else "No plan was found"
        sentences = [f"{verdict} within the budget of {exact_bytes(budget)}."]
        sentences.append(f"The least budget that works is {exact_bytes(least)}.")
        if alone < least:
            sentences.append(f"If gradients are cleared before each forward pass, {exact_bytes(alone)} is enough.")
        if module := failed.bottleneck:
            sentences.append(f"It is set by {_PLACES.get(module, module)}.")
        resident = step.graph.resident
        sentences.append(f"Weights, inputs, earlier gradients, optimizer state and reserve take {exact_bytes(resident)}.")
        outer = sum(op.run_mem + sum(op.results) for op in step.graph.operators if op.name == TURN_NAME)
        if outer > (alone - resident) // 10:
            sentences.append(
                f"Room for a loss on the outputs takes {exact_bytes(outer)}; a function that returns only the loss "
                "needs none, nor does the option loss_only."
            )
        return NoPlanError(" ".join([*sentences, note]).strip(), least, module)


def _order(plan: Plan) -> list[int]:
    return [run.op for run in plan.steps]


def _replayed(step: Step, order: list[int], budget: int) -> Plan | None:
    try:
        return check(step.graph, order, budget)
    except InputError:
        return None


def _fastest(step: Step, ladder: Sequence[list[int]], budget: int) -> _Found | None:
    fitting: dict[int, Plan] = {}

    def fits(rung: int) -> bool:
        if (plan := _replayed(step, ladder[rung], budget)) is not None:
            fitting[rung] = plan
        return rung in fitting

    bisect_left(range(len(ladder)), True, key=fits)
    return _Found(fitting[min(fitting)], ladder[min(fitting)]) if fitting else None


def _restored(step: Step, budget: int, entry: object) -> _Found | None:
    match entry:
        case [list(order), int(lower_bound)]:
            plan = _replayed(step, order, budget)
            if plan and 0 <= lower_bound <= plan.time and step.runnable(order) == order:
                return _Found(Plan(step.graph, plan._outcome.with_bound(lower_bound)), order)
    return None
