"""Asking the core for an order of one step that its pieces can run."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

from .._core import __version__
from ..errors import InputError
from ..graph import Size
from ..plan import Plan
from ..search import attempt, check, min_memory, sweep
from ..settings import make_problem
from . import cache
from .distributed import agreed
from .options import Options
from .step import Step

_MOST_SOLVES = 3
_RUNG_SHARES = [0.75**rung for rung in range(1, 10)]

# Orders from the fastest to the leanest, which are kept at hand for other shapes.
Ladder = Sequence[list[int]]
Result = TypeVar("Result")


class Found(NamedTuple):
    plan: Plan
    order: list[int]


class Probe(NamedTuple):
    """What a short search found. Without a plan, the numbers are 0."""

    time: int = 0
    base_time: int = 0
    runs: int = 0
    # Whether no plan fits, and the scope of the operator that is the reason, if one is.
    proved: bool = False
    scope: str | None = None


def _restored_probe(entry: object) -> Probe | None:
    match entry:
        case [int(time), int(base_time), int(runs), bool(proved), str() | None as scope]:
            return Probe(time, base_time, runs, proved, scope)
    return None


class Solver:
    def __init__(self, step: Step, options: Options) -> None:
        self.step = step
        self._progress = options.progress
        self._settings: dict[str, Any] = {n: getattr(options, n) for n in ("effort", "seed", "gap", "time_limit")}
        self._attempts: dict[int, Plan] = {}

    def probe(self, budget: int) -> Probe:
        settings = self._settings | {"effort": "quick", "gap": 1}
        probe = self._shared("probes", budget, settings, lambda: self._probed(budget, settings), _restored_probe)
        return probe or Probe()

    def search(self, budget: int) -> Found | None:
        restore = partial(self._restored, budget=budget)
        return self._shared("plans", budget, self._settings, lambda: self._solve(budget), restore)

    def failure(self, budget: int) -> Plan:
        """For a budget that `search` finds no plan for. It is false even if the core has one that cannot be run."""
        return Plan(self.step.graph, self._attempt(budget)._outcome.falling_short(self.leanest.plan._outcome))

    def _shared(
        self,
        kind: str,
        budget: int,
        settings: dict[str, Any],
        make: Callable[[], list[Any] | None],
        restore: Callable[[object], Result | None],
    ) -> Result | None:
        """A search's result, which is kept on disk and is the same on all ranks."""
        key = f"{__version__} {budget} {settings} {self.step.graph.text()}"
        entry = cache.load(kind, key)
        if restore(entry) is None:
            entry = make()
            if entry is None:
                return None
            cache.store(kind, key, entry)
        return restore(agreed(f"{kind} {key}", entry))

    def _probed(self, budget: int, settings: dict[str, Any]) -> list[Any]:
        graph = self.step.graph
        if plan := attempt(graph, budget, **settings, progress=self._progress):
            return list(Probe(int(plan.time), int(plan.base_time), len(plan.steps)))
        place = plan.bottleneck
        scope = place and next((op.scope for op in graph.operators if op.scope == place), "")
        proved = plan.status == "infeasible" and (place is not None or self.step.final_bytes > budget)
        return list(Probe(proved=proved, scope=scope))

    def _attempt(self, budget: int) -> Plan:
        if budget not in self._attempts:
            self._attempts[budget] = attempt(self.step.graph, budget, **self._settings, progress=self._progress)
        return self._attempts[budget]

    def _solve(self, budget: int) -> list[Any] | None:
        """An order and a lower bound on the time."""
        aim, bound = budget, 0
        for _ in range(_MOST_SOLVES):
            plan = self._attempt(aim)
            if not plan:
                if aim == budget and plan.status == "infeasible":
                    return None
                break
            bound = int(plan.lower_bound) if aim == budget else bound
            # Moving runs into their pieces' passes may raise the peak.
            found = self._runnable(plan)
            if found.plan.peak <= budget:
                return [found.order, bound]
            aim = plan.peak - (found.plan.peak - budget)
        # A refusal names this order's peak as the least budget, which must then work.
        return [self.leanest.order, bound] if self.leanest.plan.peak <= budget else None

    @cached_property
    def leanest(self) -> Found:
        return self._runnable(min_memory(self.step.graph, **self._settings, progress=self._progress))

    def _runnable(self, plan: Plan) -> Found:
        order = self.step.runnable([run.op for run in plan.steps])
        return Found(check(self.step.graph, order, "unlimited"), order)

    def ladder_through(self, found: Found) -> Ladder:
        resident, whole = self.step.resident, make_problem(self.step.graph, "100%", {}).budget
        budgets: list[Size] = ["unlimited", *(int(resident + share * (whole - resident)) for share in _RUNG_SHARES)]
        plans = sweep(self.step.graph, budgets, effort="quick", gap=3, progress=self._progress)
        rungs = [found, *map(self._runnable, filter(None, plans))]
        return [rung.order for rung in sorted(rungs, key=lambda rung: (rung.plan.time, -rung.plan.peak))]

    def fastest_on(self, ladder: Ladder, budget: int) -> Found | None:
        fitting: dict[int, Plan] = {}

        def fits(rung: int) -> bool:
            if (plan := self._replayed(ladder[rung], budget)) is not None:
                fitting[rung] = plan
            return rung in fitting

        bisect_left(range(len(ladder)), True, key=fits)
        return Found(fitting[min(fitting)], ladder[min(fitting)]) if fitting else None

    def _replayed(self, order: list[int], budget: int) -> Plan | None:
        try:
            return check(self.step.graph, order, budget)
        except InputError:
            return None

    def _restored(self, entry: object, budget: int) -> Found | None:
        match entry:
            case [list(order), int(lower_bound)]:
                plan = self._replayed(order, budget)
                if plan and 0 <= lower_bound <= plan.time and self.step.runnable(order) == order:
                    return Found(Plan(self.step.graph, plan._outcome.with_bound(lower_bound)), order)
        return None
