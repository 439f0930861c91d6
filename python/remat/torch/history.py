"""What the calls of one torch.compile have in common. Dynamo may share a graph among several."""

from __future__ import annotations

import warnings
import weakref
from collections.abc import Hashable, Sequence

from .activation import Activation
from .cache import Recent
from .costs import Meter
from .options import Options
from .planning import Planner
from .program import Backward
from .rehearsal import Surroundings
from .report import StepPlan
from .residents import Residents
from .routes import Mark, Patience, Route


class History:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.planner = Planner(options)
        self.patience = Patience()
        self.activations: weakref.WeakSet[Activation] = weakref.WeakSet()
        # The latest, by whether its step had a backward pass.
        self.plans: dict[bool, StepPlan] = {}
        self.routes: Recent[Route, Route] = Recent(32)
        self.second_passes: Recent[Hashable, Backward] = Recent(8)
        self.optimizer = options.optimizer_memory()
        self._meters: dict[Hashable, Meter] = {}

    def look_around(self, reached: Sequence[object]) -> Surroundings:
        """At the start of a call, with its models and inputs."""
        if any(activation.is_pending for activation in self.activations):
            warnings.warn(
                "Remat's budget holds for one call and its backward pass, but an earlier call still keeps its "
                "activations. Make both calls within one compiled function, or the first under torch.no_grad().",
                RuntimeWarning,
                stacklevel=1,
            )
        options = self.options
        residents = Residents(reached, options.reserve, self.optimizer)
        if self.planner.budget.look_around(residents):
            self.routes.clear()
            self.second_passes.clear()
        settings = residents.device, residents.device.kernel_settings()
        if settings not in self._meters:
            self._meters[settings] = Meter(options.costs, residents.device, options.progress)
        return Surroundings(residents, self._meters[settings], options.loss_memory)

    def take(self, route: Route, start: Mark) -> None:
        """A call has gone this way."""
        self.routes.put(route, route)
        self.plans[route.training] = route.plan
        if not route.tailored or route.stops[0].mark != start:
            self.patience.spend(start, route.waste)
