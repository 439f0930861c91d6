"""The `options` of torch.compile."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from ..errors import InputError
from ..graph import Size, parse_size
from ..settings import Effort
from .costs import Costs, roofline_for
from .optimizer import Optimizers, listed_optimizers


@dataclass(frozen=True)
class Options:
    budget: Size
    reserve: int = 0
    optimizer: Optimizers | None = None
    loss_only: bool = False
    loss_memory: int | None = None
    costs: Costs = "measured"
    inductor: bool = False
    effort: Effort = "normal"
    seed: int = 1
    gap: float = 0.5
    time_limit: float | None = None
    progress: bool | None = None

    @staticmethod
    def parse(given: Mapping[str, Any] | None) -> Options:
        values = dict(given or {})
        known = [field.name for field in fields(Options)]
        if unknown := [repr(name) for name in values if name not in known]:
            raise InputError(f"Remat has no option {', '.join(unknown)}; it has {', '.join(known)}")
        if values.get("budget") is None:
            raise InputError('Remat needs a budget, as in options={"budget": "6GiB"}')
        for name in ("reserve", "loss_memory"):
            if values.get(name) is not None:
                values[name] = parse_size(values[name], name)
        options = Options(**{name: value for name, value in values.items() if value is not None})
        roofline_for(options.costs)
        if not callable(options.optimizer):
            listed_optimizers(options.optimizer)
        return options
