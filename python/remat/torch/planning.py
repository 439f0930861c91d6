"""Finding a step's budget and its plan, from earlier plans where they serve, or else refusing the step."""

from __future__ import annotations

import gc
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from .budget import Budget
from .cache import Recent
from .choosing import worth_searching
from .forms import Form, Forms, Part
from .options import Options
from .program import Program
from .refusal import Refusal
from .report import StepPlan
from .solving import Found, Ladder
from .split.families import Counts


class Planned(NamedTuple):
    plan: StepPlan
    # For each run on the tape.
    parts: Sequence[Part]
    programs: Sequence[Program]
    # Whether the search was for these very shapes.
    tailored: bool
    training: bool
    # The nanoseconds of recomputing, for each operator.
    waste: float


class Planner:
    def __init__(self, options: Options) -> None:
        self.budget = Budget(options.budget)
        # By the structure of a step.
        self._ladders: Recent[Hashable, Ladder] = Recent(32)
        # By the structure of a step's forms, the last few splits that were chosen.
        self._chosen: Recent[Hashable, list[Counts]] = Recent(32)

    def plan(self, forms: Forms, ran: Form | None = None, note: str = "") -> tuple[Planned, Planned]:
        """The plan for the step that is under way, and for later ones like it.

        They differ if its forward pass is over, and `ran` is the form that it took. Raises Refusal, with the `note`.
        """
        now = ran and ran.as_lean()

        def fit(budget: int) -> Planned | None:
            return self.fit(forms, budget) if now is None else self._fit_form(now, budget, forms.afresh)

        # A percentage keeps its bytes if it can: half of a small batch's peak may be less than its gradients.
        budget = self.budget.settled if self.budget.is_share else None
        planned = None if budget is None else fit(budget)
        if budget is None or planned is None:
            budget = max(budget or 0, self.budget.for_step(lambda: forms.of({}).solver.step))
            planned = fit(budget)
        if planned is None:
            raise Refusal(now or leanest_of(forms), budget, note)
        if planned.training:
            self.budget.settle(budget)
        return planned, (self.fit(forms, budget) if now else None) or planned

    def plan_again(self, ran: Form) -> Planned:
        """For a second backward pass. Raises Refusal."""
        again = ran.as_lean()
        budget = max(self.budget.settled or 0, self.budget.for_step(lambda: ran.solver.step))
        if planned := self._fit_form(again, budget, afresh=False):
            return planned
        raise Refusal(again, budget)

    def fit(self, forms: Forms, budget: int) -> Planned | None:
        if not forms.afresh and (planned := self._as_for_other_sizes(forms, budget)):
            return planned
        for counts in worth_searching(forms, budget):
            if planned := self._search(forms.of(counts), budget, forms.afresh):
                earlier = (other for other in self._chosen.get(forms.structure) or () if other != counts)
                self._chosen.put(forms.structure, [counts, *earlier][:3])
                return planned
        return None

    def _fit_form(self, form: Form, budget: int, afresh: bool) -> Planned | None:
        return (None if afresh else self._on_ladder(form, budget)) or self._search(form, budget, afresh)

    def _as_for_other_sizes(self, forms: Forms, budget: int) -> Planned | None:
        chosen = self._chosen.get(forms.structure) or []
        if any(chosen) and forms.obstacle({}, budget) is None:
            solver = forms.of({}).solver
            if found := solver.fastest_on([solver.step.runnable(range(len(solver.step.graph)))], budget):
                return _planned(forms.of({}), found, tailored=False)
        known = (forms.of(counts) for counts in chosen if forms.obstacle(counts, budget) is None)
        fitting = filter(None, (self._on_ladder(form, budget) for form in known))
        return min(fitting, key=lambda planned: planned.plan.time, default=None)

    def _on_ladder(self, form: Form, budget: int) -> Planned | None:
        ladder = self._ladders.get(form.solver.step.structure)
        found = form.solver.fastest_on(ladder, budget) if ladder else None
        return found and _planned(form, found, tailored=False)

    def _search(self, form: Form, budget: int, afresh: bool) -> Planned | None:
        solver, step = form.solver, form.solver.step
        found, ladder = solver.search(budget), self._ladders.get(step.structure)
        if found and step.varies and not (afresh and ladder):
            self._ladders.put(step.structure, solver.ladder_through(found))
            if not ladder:
                # Tracing has left much garbage, which would otherwise stall one of the quick steps to come.
                gc.collect()
        return found and _planned(form, found, tailored=True)


def leanest_of(forms: Forms) -> Form:
    """Splitting adds copies and sums, and so does not always lower the least budget."""
    deepest = forms.of(forms.deepest)
    less = deepest.solver.leanest.plan.peak - 1
    if forms.deepest and forms.obstacle({}, less) is None:
        unsplit = forms.of({})
        if not forms.probe({}, less).proved and unsplit.solver.leanest.plan.peak <= less:
            return unsplit
    return deepest


def _planned(form: Form, found: Found, tailored: bool) -> Planned:
    step = form.solver.step
    pairs = zip(form.parts, step.passes(found.order), strict=True)
    programs = [part.variant.programs.of(*passes) for part, passes in pairs]
    plan = StepPlan(found.plan, step.usage, form.split_cost)
    return Planned(plan, form.parts, programs, tailored, step.training, step.waste(found.order))
