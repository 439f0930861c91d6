"""Pipeline stages; see docs/partition.md."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import NamedTuple, Unpack

from . import _core
from .errors import NoPlanError, report
from .graph import Graph, Rule, Size
from .plan import Status
from .progress import watch
from .settings import SearchSettings, make_problem, make_search, reject_unknown


class Stage(NamedTuple):
    ops: list[int]
    """The ids of its operators."""
    compute: float
    received: int
    sent: int
    cost: float


@dataclass(frozen=True)
class Partition:
    status: Status
    bottleneck: float
    lower_bound: float
    stages: list[Stage] = field(repr=False)
    report: str = field(repr=False)

    def __str__(self) -> str:
        return self.report


def partition(
    graph: Graph,
    stages: int,
    *,
    bandwidth: float | str | None = None,
    stage_budget: Size | None = None,
    rule: Rule | None = None,
    recompute: bool = True,
    **settings: Unpack[SearchSettings],
) -> Partition:
    """Cuts the graph into at most that many stages.

    `bandwidth` is text such as "25 GB/s" for a graph with a time unit, or bytes for each unit of time.
    Raises NoPlanError if none is found within the `stage_budget`.
    """
    reject_unknown(settings, SearchSettings)
    model = {"require": "all", "rule": rule, "recompute": recompute}
    problem = make_problem(graph, "unlimited" if stage_budget is None else stage_budget, model)
    rate = None
    if bandwidth is not None:
        rate, findings = _core.read_bandwidth(problem, str(bandwidth))
        report(findings, placed=False)
    search = make_search(settings)
    facts, text = watch(
        "Partitioning", settings.get("progress"), search, lambda: search.partition(problem, stages, rate)
    )
    found = json.loads(facts)
    if not found["stages"]:
        raise NoPlanError(text.strip())
    listed = [Stage(*(stage[key] for key in Stage._fields)) for stage in found["stages"]]
    return Partition(found["status"], found["bottleneck"], found["lower_bound"], listed, text)
