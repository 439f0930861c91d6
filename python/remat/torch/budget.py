"""How many bytes a budget comes to, for each step."""

from __future__ import annotations

import warnings
from collections.abc import Callable

from .._core import exact_bytes
from ..graph import Graph, Operator, Size
from ..settings import make_problem
from .residents import Residents
from .step import Step

# Of the free memory, "auto" leaves this for fragmentation and for what PyTorch's allocator does not see.
_MARGIN = 0.1


class Budget:
    def __init__(self, given: Size) -> None:
        self._given = given
        self.is_auto = str(given).strip().lower() == "auto"
        self.is_share = "%" in str(given)
        # In bytes. "auto" has none before the first call, and a percentage before the first training step.
        self.settled: int | None = None
        if not self.is_auto and not self.is_share:
            # Only a percentage needs the real step, whose largest operators may not even fit when they are measured.
            self.settled = make_problem(Graph([Operator(0, "step")]), given, {}).budget

    def look_around(self, residents: Residents) -> bool:
        """Lowers "auto" once something else has taken half the margin, and says whether it did."""
        if not self.is_auto:
            return False
        free, present = residents.device.free_bytes(), residents.present_bytes()
        if self.settled is not None and self.settled <= present + (1 - _MARGIN / 2) * free:
            return False
        self.settled = present + int((1 - _MARGIN) * free)
        return True

    def for_step(self, unsplit: Callable[[], Step]) -> int:
        """Without regard to earlier steps."""
        if not self.is_share and self.settled is not None:
            return self.settled
        step = unsplit()
        graph = step.graph
        if not step.training:
            return make_problem(graph, "unlimited", {}).budget
        budget, whole = (make_problem(graph, share, {}).budget for share in (self._given, "100%"))
        # A percentage is of what eager PyTorch would allocate, and so the same with Inductor as without.
        allocated = whole - step.resident + step.spared_bytes()
        return step.resident + allocated * (budget - graph.resident) // max(1, whole - graph.resident)

    def settle(self, budget: int) -> None:
        """A training step has been planned within this."""
        if self.is_share and self.settled is not None and budget > self.settled:
            warnings.warn(
                f"Remat's budget of {self._given} has grown from {exact_bytes(self.settled)} to {exact_bytes(budget)}, "
                'since this step does not fit in the first. A budget such as "6GiB" never grows.',
                RuntimeWarning,
                stacklevel=1,
            )
        self.settled = max(budget, self.settled or 0) if self.is_share else self.settled
