"""Finding a step's budget and its plan, from earlier plans where they serve, or else refusing the step."""

from __future__ import annotations

import gc
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from .._core import exact_bytes
from ..errors import NoPlanError
from ..plan import Plan
from .budget import Budget
from .cache import Recent
from .options import Options
from .piece import Task
from .rehearsal import END_NAME, OPTIMIZER_NAME, TURN_NAME
from .residents import Residents
from .solving import Ladder, Solver
from .step import Step
from .tape import Tape

_PLACES = {
    TURN_NAME: "the model's outputs and their loss",
    END_NAME: "what the whole model leaves at the end",
    OPTIMIZER_NAME: "the optimizer's step",
}


class Planned(NamedTuple):
    plan: Plan
    # For each run on the tape, its forward and backward tasks.
    passes: Sequence[tuple[tuple[Task, ...], tuple[Task, ...] | None]]
    # Whether the search was for these very shapes.
    tailored: bool
    training: bool
    # The nanoseconds of recomputing, for each operator.
    waste: float


class Planner:
    def __init__(self, options: Options) -> None:
        self.budget = Budget(options.budget)
        self._options = options
        # By the structure of a step.
        self._ladders: Recent[Hashable, Ladder] = Recent(32)

    def plan(
        self, rehearse: Callable[[bool], Tape], residents: Residents, *, lean: bool, afresh: bool, note: str = ""
    ) -> tuple[Planned, Planned]:
        """The plan for the step that is under way, and for later ones like it. They differ if this one is lean.

        `rehearse` gives the tape, on request as if all gradients existed. Raises NoPlanError, with the `note`.
        """
        tape = rehearse(False)
        later = Solver(Step(tape, residents), self._options)
        now = Solver(Step(tape, residents, lean=True), self._options) if lean else later
        # A percentage keeps its bytes if it can: half of a small batch's peak may be less than its gradients.
        budget = self.budget.settled if self.budget.is_share else None
        planned = None if budget is None else self._fit(now, budget, afresh)
        if budget is None or planned is None:
            budget = max(budget or 0, self.budget.for_step(later.step))
            planned = self._fit(now, budget, afresh)
        if planned is None:
            raise _refusal(now, Solver(Step(rehearse(True), residents, lean), self._options), budget, note)
        if later.step.training:
            self.budget.settle(budget)
        return planned, (self._fit(later, budget, afresh) if lean else None) or planned

    def _fit(self, solver: Solver, budget: int, afresh: bool) -> Planned | None:
        step = solver.step
        ladder = self._ladders.get(step.structure)
        found = solver.fastest_on(ladder, budget) if ladder and not afresh else None
        tailored = found is None
        found = found or solver.search(budget)
        if found and tailored and step.varies and not (afresh and ladder):
            self._ladders.put(step.structure, solver.ladder_through(found))
            if not ladder:
                # Tracing has left much garbage, which would otherwise stall one of the quick steps to come.
                gc.collect()
        return found and Planned(found.plan, step.passes(found.order), tailored, step.training, step.waste(found.order))


def _refusal(solver: Solver, accumulating: Solver, budget: int, note: str) -> NoPlanError:
    graph, failed = solver.step.graph, solver.failed
    least = alone = solver.leanest.plan.peak
    if accumulating.step.graph.resident != graph.resident:
        least = max(alone, accumulating.leanest.plan.peak)
    verdict = "No plan fits" if failed is not None and failed.status == "infeasible" else "No plan was found"
    sentences = [f"{verdict} within the budget of {exact_bytes(budget)}."]
    sentences.append(f"The least budget that works is {exact_bytes(least)}.")
    if alone < least:
        sentences.append(f"If gradients are cleared before each forward pass, {exact_bytes(alone)} is enough.")
    if module := None if failed is None else failed.bottleneck:
        sentences.append(f"It is set by {_PLACES.get(module, module)}.")
    sentences.append(f"Weights, inputs, earlier gradients, optimizer and reserve take {exact_bytes(graph.resident)}.")
    outer = sum(op.run_mem + sum(op.results) for op in graph.operators if op.name == TURN_NAME)
    if outer > (alone - graph.resident) // 10:
        sentences.append(
            f"Room for a loss on the outputs takes {exact_bytes(outer)}; a function that returns only the loss "
            "needs none, nor does the option loss_only."
        )
    return NoPlanError(" ".join([*sentences, note]).strip(), least, module)
