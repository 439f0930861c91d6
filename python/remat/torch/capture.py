"""A model's training step as a graph, without running it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, NoReturn

import torch
from torch import Tensor, nn
from torch.fx import GraphModule

from ..errors import InputError, UnplannableError
from ..graph import Graph, Size, parse_size
from .backend import entry_to
from .costs import Costs, Meter, roofline_for
from .internals import FakeTensor, Unsupported, allowing_real_constants, storage_key, tracing_widely, uncompiled
from .meta import as_on_a_gpu, leave_meta
from .reach import reach
from .rehearsal import Surroundings, rehearse_piece
from .residents import Residents
from .roofline import DEVICES
from .step import Step
from .tape import Run, target_of
from .trace import trace


class _Traced(Exception):
    """Carries a graph out of PyTorch before anything runs."""


def capture(
    model: Callable[..., Any], /, *inputs: Any, costs: Costs | None = None, reserve: Size = 0, **keywords: Any
) -> Graph:
    """The forward and backward passes of `model(*inputs, **keywords)`, which is left as it was.

    `costs` is "measured", "v100", "a100", "h100" or a Roofline. By default they are measured, or an A100's
    for tensors without data. `reserve` is added to the resident bytes. Raises UnplannableError.
    """
    reserved = parse_size(reserve, "reserve")
    if costs is not None:
        roofline_for(costs)
    model = uncompiled(model)
    residents = Residents(reach(model, inputs, keywords), reserved)
    on_meta = residents.device.is_meta
    with as_on_a_gpu() if on_meta else nullcontext():
        module, args = _dynamo_graph(model, inputs, keywords)
    tensors = [arg for arg in args if isinstance(arg, Tensor)]
    for tensor in tensors:
        residents.include(tensor)
    has_data = not on_meta and not any(isinstance(tensor, FakeTensor) for tensor in tensors)
    if costs is None:
        costs = "measured" if has_data else "a100"
    elif not has_data and roofline_for(costs) is None:
        raise InputError(f"nothing can be measured on the meta device; costs may be {', '.join(DEVICES)}")
    with as_on_a_gpu() if on_meta else nullcontext():
        piece = trace(module, leave_meta(module, args) if on_meta else args).piece

    given = {primal: args[index] for primal, index in piece.primal_arguments.items()}
    real = {primal: arg for primal, arg in given.items() if isinstance(arg, Tensor)}
    meter = Meter(costs, residents.device, None)
    numbers = piece.joint.shapes.numbers([piece.joint.value(primal) for primal in piece.joint.primals])
    run = Run(
        piece,
        numbers,
        meter.piece_costs(piece, numbers, real, afresh=True),
        {primal: storage_key(tensor) for primal, tensor in real.items()},
        {position: target_of(args[index]) for position, index in piece.arguments.items()},
    )
    graph = Step(rehearse_piece(run, Surroundings(residents, meter), False), residents).graph
    graph.name = type(model).__name__ if isinstance(model, nn.Module) else getattr(model, "__name__", "")
    return graph


def _dynamo_graph(
    model: Callable[..., Any], inputs: Sequence[object], keywords: dict[str, Any]
) -> tuple[GraphModule, tuple[Any, ...]]:
    def backend(module: GraphModule, _: object) -> Callable[..., NoReturn]:
        def stop(*args: object) -> NoReturn:
            raise _Traced(module, args)

        return stop

    try:
        # A tensor that the model makes from a number on the meta device is no fake one.
        with tracing_widely(), allowing_real_constants():
            torch.compile(entry_to(model), backend=backend, fullgraph=True, dynamic=False)(*inputs, **keywords)
    except _Traced as traced:
        return traced.args[0], traced.args[1]
    except Unsupported as error:
        raise UnplannableError(f"Remat needs the step as one graph, but Dynamo breaks it: {error}") from None
    raise UnplannableError("The step has no operators on tensors.")
