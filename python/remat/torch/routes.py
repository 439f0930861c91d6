"""The ways that earlier calls took through their pieces, each with its plan."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .program import Program
from .report import StepPlan
from .shapes import Symbols
from .variants import Variant

# A step's shapes get a search of their own once they have recomputed for this long, for each operator.
_PATIENCE_NANOSECONDS = 10_000_000
_NEAR = 0.7


class Mark(NamedTuple):
    """An event of a forward pass."""

    kind: Hashable
    sizes: tuple[int, ...]

    @staticmethod
    def of(kind: Hashable, sizes: tuple[int, ...], exact: bool) -> Mark:
        """An exact mark covers no smaller one. The first size is the resident bytes, which may always be less."""
        return Mark((kind, sizes[1:] if exact else None), sizes)

    def covers(self, other: Mark) -> bool:
        if len(self.sizes) != len(other.sizes) or self.kind != other.kind:
            return False
        return all(ours >= theirs for ours, theirs in zip(self.sizes, other.sizes, strict=True))


class Stop(NamedTuple):
    mark: Mark
    costs: Any = None
    # For a piece.
    variant: Variant | None = None
    program: Program | None = None

    def covers(self, mark: Mark, symbols: Symbols) -> bool:
        return self.mark.covers(mark) and (self.variant is None or self.variant.admits(symbols))


@dataclass(eq=False)
class Route:
    """Its plan also holds for a call that leaves some stops out, or is smaller at them."""

    stops: Sequence[Stop]
    plan: StepPlan
    tailored: bool
    training: bool
    # The nanoseconds that it spends recomputing, for each of its operators.
    waste: float

    def suits(self, start: Mark) -> bool:
        """Whether a call is near enough in size not to recompute much more than it must."""
        first = self.stops[0].mark
        return first.covers(start) and (not self.waste or sum(start.sizes) >= _NEAR * sum(first.sizes))


class Follower:
    """Keeps the routes that cover a call so far."""

    def __init__(self, routes: Sequence[Route], start: Mark) -> None:
        # The longest covers most paths, and of those the smallest recomputes least.
        ranked = sorted(routes, key=lambda route: (-len(route.stops), sum(route.stops[0].mark.sizes)))
        self._reached = {route: 1 for route in ranked if route.suits(start)}

    @property
    def route(self) -> Route | None:
        return next(iter(self._reached), None)

    def advance(self, mark: Mark, symbols: Symbols) -> Stop | None:
        """The stop that covers the event, on the best route that is left."""
        chosen = None
        for route, start in list(self._reached.items()):
            ahead = (place for place in range(start, len(route.stops)) if route.stops[place].covers(mark, symbols))
            place = next(ahead, None)
            if place is None or (chosen and chosen.program is not route.stops[place].program):
                del self._reached[route]
            else:
                chosen, self._reached[route] = chosen or route.stops[place], place + 1
        return chosen


class Patience:
    """Counts the time that each shape spends recomputing under a plan that was made for another."""

    def __init__(self) -> None:
        self._spent: dict[Hashable, float] = {}

    def spend(self, shapes: Hashable, waste: float) -> None:
        self._spent[shapes] = self._spent.get(shapes, 0) + waste

    def has_run_out(self, shapes: Hashable) -> bool:
        """True once at most."""
        if self._spent.get(shapes, 0) < _PATIENCE_NANOSECONDS:
            return False
        self._spent[shapes] = float("-inf")
        return True
