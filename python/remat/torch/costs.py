"""Operators' costs: estimated, measured, or scaled from what was measured at other shapes."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Hashable, Mapping
from contextlib import ExitStack
from dataclasses import replace

from torch import Tensor
from torch.fx import Node

from ..errors import InputError
from ..progress import Progress
from . import cache
from .device import Device
from .distributed import agreed
from .kernel import Cost, Kernel, has_effects
from .measure import Unmeasurable, bench
from .piece import Piece
from .roofline import DEVICES, Roofline
from .shapes import Numbers

Costs = str | Roofline

# Up to this, scratch memory is a few numbers that a kernel has wrapped in tensors.
_FIXED_SCRATCH = 1024
_GUIDE = replace(DEVICES["a100"], launch=0)


def roofline_for(costs: Costs) -> Roofline | None:
    """None if costs are to be measured."""
    if isinstance(costs, Roofline):
        return costs
    name = str(costs).lower()
    if name != "measured" and name not in DEVICES:
        raise InputError(f"costs must be a Roofline or one of measured, {', '.join(DEVICES)}, not {costs!r}")
    return DEVICES.get(name)


class Meter:
    """A family is an operator at all its shapes. Only its first shape is timed, unless asked for afresh."""

    def __init__(self, costs: Costs, device: Device, progress: bool | None) -> None:
        self._roofline, self._device, self._progress = roofline_for(costs), device, progress
        self.measures = self._roofline is None
        self._settings = device.kernel_settings()
        # For each family: nanoseconds for each of the guide's, and its scratch memory if that does not grow.
        self._families: dict[Hashable, tuple[float, int | None]] = {}
        self._recent: cache.Recent[str, Cost] = cache.Recent(4096)

    def piece_costs(self, piece: Piece, numbers: Numbers, inputs: Mapping[Node, Tensor], afresh: bool) -> list[Cost]:
        costs = []
        with ExitStack() as stack:
            measure, shown = self._bench(stack), stack.enter_context(Progress("Measuring operators", self._progress))
            for position, (kernel, primals) in enumerate(piece.kernels):
                real = {storage: inputs[primal] for storage, primal in primals.items() if primal in inputs}
                costs.append(self._cost(kernel.with_numbers(numbers.resolve), (piece, position), real, afresh, measure))
                shown.update(len(costs) / len(piece.kernels))
        return costs

    def eager_cost(self, kernel: Kernel, real: Mapping[int, Tensor]) -> Cost:
        operands = (operand.layout for operand in kernel.operands())
        family = (
            kernel.target,
            *((o.dtype, o.device, *sorted(range(len(o.stride)), key=o.stride.__getitem__)) for o in operands),
        )
        with ExitStack() as stack:
            return self._cost(kernel, family, real, False, self._bench(stack))

    def _bench(self, stack: ExitStack) -> Callable[..., Cost]:
        """Most costs need no measuring, so the bench is set up at its first use."""
        ready: list[Callable[..., Cost]] = []

        def measure(*args: object) -> Cost:
            ready[:] = ready or [stack.enter_context(bench(self._device))]
            return ready[0](*args)

        return measure

    def _cost(
        self, kernel: Kernel, family: Hashable, real: Mapping[int, Tensor], afresh: bool, measure: Callable[..., Cost]
    ) -> Cost:
        if self._roofline or has_effects(kernel):
            return (self._roofline or DEVICES["a100"]).cost(kernel)
        signature = kernel.signature()
        if not afresh and (known := self._recent.get(signature)):
            return known
        guide = _GUIDE.cost(kernel)
        try:
            if afresh or family not in self._families:
                cost = self._timed(kernel, signature, real, measure)
                fixed = cost.scratch <= _FIXED_SCRATCH and cost.results == guide.results and not kernel.scratch_jumps
                self._families[family] = cost.nanoseconds / guide.nanoseconds, cost.scratch if fixed else None
            else:
                pace, scratch = self._families[family]
                cost = measure(kernel, real, False) if scratch is None else guide._replace(scratch=scratch)
                cost = cost._replace(nanoseconds=max(1, round(pace * guide.nanoseconds)))
        except Unmeasurable as failure:
            message = (
                f"Remat could not measure {kernel.target} ({failure}), so its time and scratch memory are estimated"
            )
            warnings.warn(message, stacklevel=1)
            cost = DEVICES["a100"].cost(kernel)._replace(scratch=sum(guide.results))
        self._recent.put(signature, cost)
        return cost

    def _timed(self, kernel: Kernel, signature: str, real: Mapping[int, Tensor], measure: Callable[..., Cost]) -> Cost:
        key = f"{self._settings} {signature}"
        match cache.load("costs", key):
            case [int(nanoseconds), int(scratch), list(sizes)] if len(sizes) == len(kernel.results or ()):
                cost = Cost(nanoseconds, scratch, sizes)
            case _:
                cost = measure(kernel, real, True)
                # The text of any other target may be an address, which means nothing to another process.
                if " at 0x" not in signature:
                    cache.store("costs", key, cost)
        return cost._replace(nanoseconds=agreed(signature, cost.nanoseconds))
