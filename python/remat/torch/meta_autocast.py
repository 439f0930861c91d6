"""CUDA's autocast for a model on the meta device, even where PyTorch was built without CUDA."""

from __future__ import annotations

import gc
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.fx import GraphModule
from torch.fx.node import map_aggregate

from ..errors import InputWarning
from .internals import (
    FakeTensorMode,
    Function,
    Watcher,
    autocast_operators,
    autocast_without_cuda,
    enter_autocast,
    replaced_kernels,
)


@contextmanager
def autocast_as_on_cuda() -> Iterator[None]:
    dtype = _surrounding_autocast()
    with (
        replaced_kernels("AutocastCUDA", {operator: partial(_autocast, operator) for operator in autocast_operators()}),
        autocast_without_cuda(),
        torch.autocast("cpu", enabled=False),
        torch.autocast("cuda", dtype, enabled=dtype is not None),
    ):
        yield


def _surrounding_autocast() -> torch.dtype | None:
    """The type that the caller's autocast asks for. The CPU's stands for CUDA's, as the meta device has none."""
    for device in ("cuda", "cpu"):
        if torch.is_autocast_enabled(device):
            return torch.get_autocast_dtype(device)
    if torch.cuda.is_available() or not _in_a_cuda_block():
        return None
    dtype = torch.get_autocast_dtype("cuda")
    warnings.warn(
        f'Without CUDA, PyTorch does not record whether torch.autocast("cuda") is enabled. Remat assumes that it is, '
        f'and plans for {dtype}. To leave no doubt, use torch.autocast("cpu", dtype={dtype}, enabled=...), '
        "which gives the same plan on the meta device.",
        InputWarning,
        stacklevel=2,
    )
    return dtype


def _in_a_cuda_block() -> bool:
    """PyTorch counts the open blocks of autocast, but only their objects know for which device they are."""
    torch.autocast_increment_nesting()
    if torch.autocast_decrement_nesting() == 0:
        return False
    blocks = (thing for thing in gc.get_objects() if issubclass(type(thing), torch.autocast))
    entered = (block for block in blocks if hasattr(block, "prev"))
    return any(block.device == "cuda" and block.fast_dtype == torch.get_autocast_dtype("cuda") for block in entered)


def warn_of_disabled_blocks(module: GraphModule) -> None:
    """A block that names a type, and has no autocast to turn off, was probably disabled by its constructor."""
    graphs = [part.graph for part in module.modules() if isinstance(part, GraphModule)]
    blocks = [node.args for graph in graphs for node in graph.nodes if node.target is enter_autocast]
    if torch.cuda.is_available() or torch.is_autocast_enabled("cuda") or any(enabled for _, _, enabled, _ in blocks):
        return
    if any(device == "cuda" and dtype in (torch.float16, torch.bfloat16) for device, dtype, _, _ in blocks):
        warnings.warn(
            'The model has a disabled torch.autocast("cuda"), so Remat plans it without mixed precision. Without '
            "CUDA, PyTorch disables one that is made before the step, as a decorator is. If it should be enabled, "
            "make it in a `with` statement inside the step.",
            InputWarning,
            stacklevel=2,
        )


class _Called(Exception):
    """Carries out of CUDA's autocast the call that it makes after its casts."""


def _stop_after_casts(target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if target.overloadpacket in (torch.ops.aten.to, torch.ops.prim.device):
        return target(*args, **kwargs)
    raise _Called(target, args, kwargs)


def _with_tensors(arguments: Any, change: Callable[[Tensor], Any]) -> Any:
    return map_aggregate(arguments, lambda value: change(value) if isinstance(value, Tensor) else value)


def _autocast(operator: Any, _: Function, *args: Any, **kwargs: Any) -> Any:
    """CUDA's autocast casts only CUDA tensors, so it is shown fake ones, and its casts are repeated on ours."""
    tensors: list[Tensor] = []
    _with_tensors((args, kwargs), tensors.append)
    dtype = torch.get_autocast_dtype("cuda")

    def call_on_cuda() -> tuple[Any, ...]:
        torch.set_autocast_enabled("cuda", True)
        torch.set_autocast_dtype("cuda", dtype)
        # Without autograd, an operator that is made of others reaches the mode whole.
        with torch.inference_mode(), FakeTensorMode():
            shown, named = _with_tensors((args, kwargs), lambda like: torch.empty(1, dtype=like.dtype, device="cuda"))
            try:
                with Watcher(_stop_after_casts):
                    operator(*shown, **named)
            except _Called as called:
                return called.args
        raise AssertionError(f"autocast did not call {operator}")

    # A new thread has the original kernel, and none of the modes that are tracing this one.
    with ThreadPoolExecutor(1) as pool:
        target, *arguments = pool.submit(call_on_cuda).result()
    originals = iter(tensors)
    with torch.autocast("cuda", enabled=False):
        cast, named = _with_tensors(arguments, lambda like: next(originals).to(like.dtype))
        return target(*cast, **named)
