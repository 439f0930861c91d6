"""Finding and checking plans."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

from . import _core
from .errors import Diagnostic, InputError, InvalidPlanError, report
from .graph import Graph, Size
from .plan import Plan
from .progress import watch
from .settings import ModelSettings, Settings, make_problem, make_search, reject_unknown

GivenPlan = Plan | Iterable[int | str] | str | os.PathLike[str]
"""A Plan, operators' ids or names, the text of a plan in any form, or a `Path` to one."""


def solve(
    graph: Graph, budget: Size | None = None, *, start: GivenPlan | None = None, **settings: Unpack[Settings]
) -> Plan:
    """The fastest plan found within the budget, which is by default the graph's own.

    If there is none, the result is false, and has the `least_budget` that works. Raises InputError.
    """
    reject_unknown(settings, Settings)
    problem = make_problem(graph, budget, settings)
    search = make_search(settings)
    if start is not None:
        search.start_from(_replayed(make_problem(graph, "unlimited", settings), start, settings))
    return Plan(graph, watch("Planning", settings.get("progress"), search, lambda: search.solve(problem)))


def attempt(graph: Graph, budget: Size, **settings: Unpack[Settings]) -> Plan:
    """As `solve`, without the search for a least budget if there is no plan."""
    problem, search = make_problem(graph, budget, settings), make_search(settings)
    return Plan(graph, watch("Planning", settings.get("progress"), search, lambda: search.attempt(problem)))


def min_memory(graph: Graph, **settings: Unpack[Settings]) -> Plan:
    """The sequential plan with the least peak found."""
    reject_unknown(settings, Settings)
    problem = make_problem(graph, "unlimited", settings)
    search = make_search(settings)
    return Plan(graph, watch("Planning", settings.get("progress"), search, lambda: search.min_memory(problem)))


def sweep(graph: Graph, budgets: Iterable[Size] = (), **settings: Unpack[Settings]) -> list[Plan]:
    """A plan for each budget, ascending. With none given, from the least to where more stops helping."""
    reject_unknown(settings, Settings)
    problem = make_problem(graph, "unlimited", settings)
    listed = [budgets] if isinstance(budgets, str) else budgets
    sizes = [make_problem(graph, budget, settings).budget for budget in listed]
    search = make_search(settings)
    outcomes = watch("Sweeping", settings.get("progress"), search, lambda: search.sweep(problem, sizes))
    return [Plan(graph, outcome) for outcome in outcomes]


def check(graph: Graph, plan: GivenPlan, budget: Size | None = None, **settings: Unpack[ModelSettings]) -> Plan:
    """Replays a plan, trusting nothing. Raises InvalidPlanError with the first rule that it breaks."""
    reject_unknown(settings, ModelSettings)
    if budget is None and isinstance(plan, Plan):
        budget = plan.budget if plan.budget is not None else "unlimited"
    return Plan(graph, _replayed(make_problem(graph, budget, settings), plan, settings))


def _replayed(problem: _core.Problem, plan: GivenPlan, settings: Mapping[str, Any]) -> _core.Outcome:
    file = ""
    if isinstance(plan, os.PathLike):
        file, content = os.fspath(plan), Path(plan).read_bytes()
    elif isinstance(plan, Plan):
        content = plan._found().text("json").encode()
    elif isinstance(plan, str | bytes):
        content = plan.encode() if isinstance(plan, str) else plan
    elif isinstance(plan, Iterable):
        content = "\n".join(str(getattr(step, "op", step)) for step in plan).encode()
    else:
        raise InputError(f"a plan is a Plan, a list of ids or names, a text or a Path, not {plan!r}")
    outcome, findings, fault = _core.read_plan(content, problem, any_lanes="lanes" not in settings)
    report(findings, file)
    if fault is not None:
        diagnostic = Diagnostic(fault[3], file, fault[1], fault[2])
        raise InvalidPlanError(str(diagnostic), [diagnostic])
    return outcome
