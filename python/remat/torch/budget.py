"""How many bytes a budget comes to, for each step."""

from __future__ import annotations

import warnings

from .._core import exact_bytes
from ..graph import Size
from ..settings import make_problem
from .residents import Residents
from .step import Step

# Of the free memory, "auto" leaves this for fragmentation and for what PyTorch's allocator does not see.
_MARGIN = 0.1


class Budget:
    def __init__(self, given: Size) -> None:
        self._given = given
        self._is_auto = str(given).strip().lower() == "auto"
        self.is_share = "%" in str(given)
        # What "auto" has come to, or a percentage at the first training step.
        self.settled: int | None = None

    def look_around(self, residents: Residents) -> bool:
        """Lowers "auto" once something else has taken half the margin, and says whether it did."""
        if not self._is_auto:
            return False
        free = residents.device.free_bytes()
        if self.settled is not None and self.settled <= residents.present_bytes + (1 - _MARGIN / 2) * free:
            return False
        self.settled = residents.present_bytes + int((1 - _MARGIN) * free)
        return True

    def for_step(self, step: Step) -> int:
        """Without regard to earlier steps."""
        if self._is_auto:
            assert self.settled is not None
            return self.settled
        graph = step.graph
        if self.is_share and not step.training:
            return make_problem(graph, "unlimited", {}).budget
        budget = make_problem(graph, self._given, {}).budget
        if self.is_share and (spared := step.spared_bytes()):
            # A percentage is of what eager PyTorch would take, and so the same with Inductor as without.
            whole = make_problem(graph, "100%", {}).budget
            budget += spared * (budget - graph.resident) // (whole - graph.resident)
        return budget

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
