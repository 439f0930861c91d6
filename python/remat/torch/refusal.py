"""Saying why a step does not fit, and what would."""

from __future__ import annotations

from dataclasses import replace

from .._core import exact_bytes
from ..errors import NoPlanError
from .forms import Form
from .rehearsal import END_NAME, OPTIMIZER_NAME, TURN_NAME

_PLACES = {
    TURN_NAME: "the model's outputs and their loss",
    END_NAME: "what the whole model leaves at the end",
    OPTIMIZER_NAME: "the optimizer's step",
}


class Refusal(Exception):
    """The leanest form of a step does not fit."""

    def __init__(self, form: Form, budget: int, note: str = "") -> None:
        self.form, self.budget, self._note = form, budget, note

    def loss_room(self) -> int:
        """What is left for a loss on the outputs, or 0 if that is too little to matter."""
        step = self.form.solver.step
        room = sum(op.run_mem + sum(op.results) for op in step.graph.operators if op.name == TURN_NAME)
        return room if room > (self.form.solver.leanest.plan.peak - step.resident) // 10 else 0

    def error(self) -> NoPlanError:
        solver, accumulating = self.form.solver, replace(self.form, accumulating=True).solver
        failed = solver.failure(self.budget)
        least = alone = solver.leanest.plan.peak
        if accumulating.step.resident != solver.step.resident:
            least = max(alone, accumulating.leanest.plan.peak)
        verdict = "No plan fits" if failed.status == "infeasible" else "No plan was found"
        sentences = [f"{verdict} within the budget of {exact_bytes(self.budget)}."]
        sentences.append(f"The least budget that works is {exact_bytes(least)}.")
        if alone < least:
            sentences.append(f"If gradients are cleared before each forward pass, {exact_bytes(alone)} is enough.")
        if module := failed.bottleneck:
            sentences.append(f"It is set by {_PLACES.get(module, module)}.")
        resident = exact_bytes(solver.step.resident)
        sentences.append(f"Weights, inputs, earlier gradients, optimizer and reserve take {resident}.")
        if outer := self.loss_room():
            sentences.append(
                f"Room for a loss on the outputs takes {exact_bytes(outer)}; a function that returns only the loss "
                "needs none, nor does the option loss_only."
            )
        return NoPlanError(" ".join([*sentences, self._note]).strip(), least, failed.bottleneck)
