"""The `options` of torch.compile."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from ..errors import InputError
from ..graph import Size, parse_size
from ..settings import Effort
from .costs import Costs, roofline_for
from .optimizer import OptimizerMemory, Optimizers, listed_optimizers


@dataclass(frozen=True)
class Options:
    budget: Size
    reserve: int = 0
    optimizer: Optimizers | None = None
    step_in_backward: bool = False
    split: bool = True
    loss_only: bool = False
    loss_memory: int | None = None
    costs: Costs = "measured"
    inductor: bool = False
    effort: Effort = "normal"
    seed: int = 1
    gap: float = 0.5
    time_limit: float | None = None
    progress: bool | None = None

    def optimizer_memory(self) -> OptimizerMemory | None:
        return None if self.optimizer is None else OptimizerMemory(self.optimizer, self.step_in_backward)

    @staticmethod
    def parse(given: Mapping[str, Any] | None) -> Options:
        values = dict(given or {})
        if unknown := [repr(name) for name in values if name not in NAMES]:
            raise InputError(f"Remat has no option {', '.join(unknown)}; it has {', '.join(NAMES)}")
        if values.get("budget") is None:
            raise InputError('Remat needs a budget, as in options={"budget": "6GiB"}')
        for name in ("reserve", "loss_memory"):
            if values.get(name) is not None:
                values[name] = parse_size(values[name], name)
        options = Options(**{name: value for name, value in values.items() if value is not None})
        for name in ("step_in_backward", "split", "loss_only", "inductor"):
            if getattr(options, name) not in (True, False):
                raise InputError(f"{name} must be True or False, not {values[name]!r}")
        if options.step_in_backward and options.optimizer is None:
            raise InputError('step_in_backward needs the optimizer, as in options={"optimizer": optimizer, ...}')
        roofline_for(options.costs)
        if not callable(options.optimizer):
            listed_optimizers(options.optimizer)
        return options


NAMES = [field.name for field in fields(Options)]
