"""The forms that one step can take, by how its regions are split, each as a problem for the core."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from .options import Options
from .rehearsal import Surroundings
from .solving import Probe, Solver
from .split.families import Counts, Family
from .step import Step
from .tape import Run, Tape
from .variants import Variant
from .visit import Visit, deepest_of

# The tape of a step with these runs, on request as if all gradients existed.
Rehearse = Callable[[Sequence[Run], bool], Tape]


class Part(NamedTuple):
    variant: Variant
    run: Run


@dataclass(frozen=True)
class Form:
    parts: Sequence[Part]
    rehearse: Rehearse
    around: Surroundings
    options: Options
    # The share that splitting adds to the time, if the step is split and its time as a whole is known.
    split_cost: float | None = None
    lean: bool = False
    accumulating: bool = False

    @cached_property
    def solver(self) -> Solver:
        tape = self.rehearse([part.run for part in self.parts], self.accumulating)
        return Solver(Step(tape, self.around.residents, self.lean), self.options)

    @property
    def counts(self) -> Counts:
        return {family: count for part in self.parts for family, count in part.variant.counts.items()}

    def as_lean(self) -> Form:
        """For a step that is under way. Its plan serves once, and so a large one gets no long search."""
        return replace(self, lean=True, options=replace(self.options, effort="quick") if self.counts else self.options)


class Forms:
    def __init__(
        self, visits: Sequence[Visit], rehearse: Rehearse, around: Surroundings, options: Options, afresh: bool
    ) -> None:
        """With `afresh`, the step gets measurements and a search of its own, whatever is known of other shapes."""
        self._visits, self._rehearse, self.around, self._options = visits, rehearse, around, options
        self.afresh = afresh
        # The same for steps that differ only in their sizes.
        self.structure: Hashable = tuple(visit.variants for visit in visits)
        self._forms: dict[Hashable, Form] = {}

    @cached_property
    def deepest(self) -> Counts:
        return deepest_of(self._visits) if self._options.split else {}

    def chunk_bytes(self, family: Family, counts: Counts) -> float:
        visits = (visit for visit in self._visits if family in visit.variants.families(visit.symbols))
        return max(family.widest_bytes(visit.sizes) for visit in visits) / counts.get(family, 1)

    def obstacle(self, counts: Counts, budget: int) -> Probe | None:
        """An operator that alone is too large, found without measuring it, which might not fit either."""
        room = budget - self.around.residents.bytes
        if room <= 0:
            return Probe(proved=True)
        for visit in self._visits:
            variant = visit.variants.split(counts, visit.symbols)
            if not variant.admits(visit.symbols):
                return Probe()
            piece = variant.piece
            size, node = piece.operators.largest_kernel(visit.numbers(variant))
            if node and size > room:
                return Probe(proved=True, scope=piece.facts[node].scope)
        return None

    def probe(self, counts: Counts, budget: int) -> Probe:
        return self.obstacle(counts, budget) or self.of(counts).solver.probe(budget)

    def of(self, counts: Counts) -> Form:
        key = frozenset(counts.items())
        if key not in self._forms:
            variants = ((visit, visit.variants.split(counts, visit.symbols)) for visit in self._visits)
            parts = [Part(v, visit.measure(v, self.around.meter, self.afresh)) for visit, v in variants]
            can_compare = counts and (frozenset() in self._forms or not self.around.meter.measures)
            cost = _nanoseconds(parts) / _nanoseconds(self.of({}).parts) - 1 if can_compare else None
            self._forms[key] = Form(parts, self._rehearse, self.around, self._options, cost)
        return self._forms[key]


def _nanoseconds(parts: Sequence[Part]) -> int:
    return sum(run.costs[facts.kernel].nanoseconds for _, run in parts for facts in run.piece.facts.values())
