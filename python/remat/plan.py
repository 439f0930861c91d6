"""A plan, and the ways to look at it."""

from __future__ import annotations

import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from . import _core, page
from .errors import InputError, NoPlanError
from .graph import FilePath, Graph

Status = Literal["optimal", "feasible", "infeasible", "unknown"]
PlanFormat = Literal["text", "json", "csv", "dot", "trace", "ops"]

_FORMATS: dict[str, PlanFormat] = {".txt": "text", ".json": "json", ".csv": "csv", ".dot": "dot"}


class Knee(NamedTuple):
    """A budget at most 1% above the least one, and the time of the plan found for it."""

    budget: int
    time: float


class Step(NamedTuple):
    op: int
    """The operator's id."""
    start: float
    lane: int


class Plan:
    """What a search found, or what `check` replayed. It is false if there is no plan."""

    def __init__(self, graph: Graph, outcome: _core.Outcome) -> None:
        self.graph = graph
        self._outcome = outcome

    @cached_property
    def _facts(self) -> dict[str, Any]:
        facts: dict[str, Any] = json.loads(self.text("json"))
        return facts

    def _found(self) -> Plan:
        if not self:
            raise NoPlanError(self.text().strip(), self.least_budget, self.bottleneck)
        return self

    @property
    def status(self) -> Status:
        """`optimal` and `infeasible` are proved. `unknown`: none was found, but one may exist."""
        status: Status = self._facts.get("status", "feasible")
        return status

    @property
    def time(self) -> float:
        """Like `peak` and `steps`, it raises NoPlanError if there is no plan."""
        time: float = self._found()._facts["time"]
        return time

    @property
    def peak(self) -> int:
        return int(self._found()._facts["peak"])

    @cached_property
    def steps(self) -> list[Step]:
        return [Step(step["op"], step["start"], step["lane"]) for step in self._found()._facts["steps"]]

    @property
    def base_time(self) -> float:
        """The time of running each required operator once."""
        time: float = self._facts["base_time"]
        return time

    @property
    def lower_bound(self) -> float:
        """No plan within the budget takes less time."""
        bound: float = self._facts.get("lower_bound", 0)
        return bound

    @property
    def budget(self) -> int | None:
        budget: int | None = self._facts["budget"]
        return budget

    @property
    def recomputations(self) -> int:
        return int(self._facts["recomputations"])

    @property
    def stopped(self) -> bool:
        """Whether the time limit ended the search, so that the same call may give another plan."""
        return self._outcome.stopped

    @property
    def least_budget(self) -> int | None:
        """Without a plan: the least budget for which one was found."""
        budget: int | None = self._facts.get("working_budget")
        return budget

    @property
    def knee(self) -> Knee | None:
        """From `min_memory`, or without a plan: a budget just above the least that gives a much faster plan."""
        knee = self._facts.get("knee")
        return Knee(**knee) if knee else None

    @property
    def bottleneck(self) -> str | None:
        """Without a plan: the scope, or else the name, of the operator that sets the least budget."""
        return self._outcome.bottleneck

    def __bool__(self) -> bool:
        return self.status in ("optimal", "feasible")

    def __repr__(self) -> str:
        bound = "at most " if self.graph.upper_bound else ""
        unit = " slots" if self.graph.memory_unit == "slots" else ""
        figures = f", time {self.time:,}, peak {bound}{self.peak:,}{unit}" if self else ""
        return f"<remat.Plan {self.status}{figures}>"

    def __str__(self) -> str:
        return self._outcome.write("text", shorten=True)

    def text(self, format: PlanFormat = "text") -> str:
        """The report, or one of the command's other formats."""
        try:
            return self._outcome.write(format, shorten=False)
        except ValueError as error:
            raise InputError(str(error)) from None

    def link(self, page_address: str | None = None) -> str:
        """Opens the plan in the page at that address: by default $REMAT_PAGE, or where `./run` serves it."""
        return f"{page.address(page_address)}#{self._state(as_file=False)}"

    def html(self) -> str:
        """A whole document that shows the plan, and needs no other file and no network."""
        return page.document(self._state(as_file=False), self.graph.name)

    def save(self, path: FilePath, format: PlanFormat | Literal["html", "remat"] | None = None) -> None:
        """By the extension: .html, .remat (for the page to open), .json, .csv, .dot or .txt."""
        suffix = Path(path).suffix.lower()
        chosen = format or {**_FORMATS, ".html": "html", ".htm": "html", ".remat": "remat"}.get(suffix)
        if chosen is None:
            raise InputError(f"{os.fspath(path)} ends in none of .html, .remat, {', '.join(_FORMATS)}")
        if chosen == "html":
            content = self.html()
        elif chosen == "remat":
            content = self._state(as_file=True)
        else:
            content = self.text(chosen)
        Path(path).write_bytes(content.encode())

    def _state(self, as_file: bool) -> str:
        try:
            return self._found()._outcome.state(self.graph.name, as_file)
        except ValueError as error:
            raise InputError(str(error)) from None

    def _repr_html_(self) -> str | None:
        return page.element(self._state(as_file=False)) if self and page.SCRIPT.is_file() else None
