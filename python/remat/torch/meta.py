"""Tracing a model on the meta device as if it were on a GPU."""

from __future__ import annotations

import gc
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor, nn
from torch._C import DispatchKey, _dispatch_get_registrations_for_dispatch_key, _IncludeDispatchKeyGuard
from torch._subclasses import FakeTensorMode
from torch.amp.autocast_mode import _enter_autocast
from torch.fx import GraphModule
from torch.fx.node import map_aggregate
from torch.library import _scoped_library
from torch.utils._python_dispatch import TorchDispatchMode

from ..errors import InputWarning
from .tensors import storage_key

aten = torch.ops.aten

# A kernel of ours takes the one that it replaces, and then the operator's arguments.
Kernel = Callable[..., Any]

# `transformers` uses it for experts that are not in bf16. Its backward pass reads the groups' sizes.
_LOOPED_GROUPED_PRODUCT = "transformers.grouped_mm_fallback"


@contextmanager
def as_on_a_gpu() -> Iterator[None]:
    """Has this thread trace attention, autocast and histograms as CUDA runs them.

    The kernels are replaced in the dispatcher, which sees every call, however deep in a function or a nested graph.
    Dynamo must trace in here too, since it makes constants of the types that it sees.
    """
    dtype = _surrounding_autocast()
    with _scoped_library("aten", "IMPL") as library:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
            _replace(library, aten.scaled_dot_product_attention.default, "CompositeImplicitAutograd", _fused_attention)
            _replace(library, aten.histc.default, "Autograd", _histogram)
            for operator in _autocast_operators():
                _replace(library, operator, "AutocastCUDA", partial(_autocast, operator))
        with (
            _autocast_without_cuda(),
            _IncludeDispatchKeyGuard(DispatchKey.AutocastCUDA),
            torch.autocast("cpu", enabled=False),
            torch.autocast("cuda", dtype, enabled=dtype is not None),
        ):
            yield


def leave_meta(module: GraphModule, args: Sequence[object]) -> list[object]:
    """Moves the graph and its arguments to fake CPU tensors. Both this and the tracing belong in `as_on_a_gpu`.

    On the meta device itself, AOTAutograd loses the gradients of some operators, such as nll_loss. Fake CUDA
    tensors will not do either: autograd on them aborts the process if PyTorch was built without CUDA.
    """
    mode = FakeTensorMode(allow_non_fake_inputs=True)
    # Tensors that share storage go on sharing it, so that it counts once.
    storages: dict[tuple[int, torch.dtype], Tensor] = {}

    def moved(value: Any) -> Any:
        if isinstance(value, Tensor):
            key, elements = (storage_key(value), value.dtype), value.untyped_storage().nbytes() // value.element_size()
            with mode:
                whole = storages.setdefault(key, torch.empty(elements, dtype=value.dtype, device="cpu"))
                fake = whole.as_strided(value.shape, value.stride(), value.storage_offset()).detach()
            return fake.requires_grad_(value.requires_grad)
        is_meta = isinstance(value, str | torch.device) and str(value) == "meta"
        return torch.device("cpu") if is_meta else value

    _warn_of_disabled_blocks(module)
    for part in module.modules():
        if isinstance(part, GraphModule):
            for name, buffer in list(part.named_buffers(recurse=False)):
                setattr(part, name, moved(buffer))
            for node in part.graph.nodes:
                # An autocast for "meta" must become CUDA's, not the CPU's.
                if node.target is not _enter_autocast:
                    node.args, node.kwargs = map_aggregate((node.args, node.kwargs), moved)
                if str(node.target).startswith(_LOOPED_GROUPED_PRODUCT):
                    node.target = _evenly_grouped_product
            part.recompile()
    return [moved(arg) if isinstance(arg, Tensor) else arg for arg in args]


def _replace(library: torch.library.Library, operator: Any, key: str, kernel: Kernel) -> None:
    """Other threads keep the original kernel, since the dispatcher belongs to the whole process."""
    original = torch.library.get_kernel(operator, key if key == "AutocastCUDA" else "AutogradCPU")
    thread = threading.get_ident()

    def chosen(keys: torch.DispatchKeySet, *args: Any, **kwargs: Any) -> Any:
        replaced = partial(original.call_boxed, keys)
        return kernel(replaced, *args, **kwargs) if threading.get_ident() == thread else replaced(*args, **kwargs)

    library.impl(operator, chosen, key, with_keyset=True)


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


def _warn_of_disabled_blocks(module: GraphModule) -> None:
    """A block that names a type, and has no autocast to turn off, was probably disabled by its constructor."""
    graphs = [part.graph for part in module.modules() if isinstance(part, GraphModule)]
    blocks = [node.args for graph in graphs for node in graph.nodes if node.target is _enter_autocast]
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


@contextmanager
def _autocast_without_cuda() -> Iterator[None]:
    """Keeps autocast's constructor from disabling itself for "cuda", and from refusing a tensor's "meta"."""
    construct = torch.autocast.__init__

    def construct_as_asked(
        self: torch.autocast,
        device_type: str,
        dtype: torch.dtype | None = None,
        enabled: bool = True,
        cache_enabled: bool | None = None,
    ) -> None:
        if device_type in ("cuda", "meta"):
            construct(self, "cuda", dtype, False, cache_enabled)
            self._enabled = enabled
        else:
            construct(self, device_type, dtype, enabled, cache_enabled)

    with patch.object(torch.autocast, "__init__", construct_as_asked):
        yield


def _autocast_operators() -> Iterator[Any]:
    for qualified in _dispatch_get_registrations_for_dispatch_key("AutocastCUDA"):
        namespace, _, name = qualified.partition("::")
        if namespace == "aten":
            packet, _, overload = name.partition(".")
            yield getattr(getattr(aten, packet), overload or "default")


class _Called(Exception):
    """Carries out of CUDA's autocast the call that it makes after its casts."""


class _StopAfterCasts(TorchDispatchMode):
    def __torch_dispatch__(self, func: Any, types: object, args: Any = (), kwargs: Any = None) -> Any:
        if func.overloadpacket in (aten.to, torch.ops.prim.device):
            return func(*args, **(kwargs or {}))
        raise _Called(func, args, kwargs or {})


def _with_tensors(arguments: Any, change: Callable[[Tensor], Any]) -> Any:
    return map_aggregate(arguments, lambda value: change(value) if isinstance(value, Tensor) else value)


def _autocast(operator: Any, _: Kernel, *args: Any, **kwargs: Any) -> Any:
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
                with _StopAfterCasts():  # type: ignore[no-untyped-call]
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


def _histogram(on_cpu: Kernel, values: Tensor, *args: Any) -> Any:
    """CUDA counts integers, which the CPU refuses."""
    return on_cpu(values, *args) if values.is_floating_point() else on_cpu(values.float(), *args).to(values.dtype)


def _evenly_grouped_product(rows: Tensor, weights: Tensor, offs: Tensor) -> Tensor:
    """Memory and arithmetic do not depend on how the rows are shared out, so each group gets as many."""
    groups, count = len(weights), len(rows)
    if count % groups:
        rows = nn.functional.pad(rows, (0, 0, 0, -count % groups))
    # Autocast leaves a grouped product alone.
    with torch.autocast("cuda", enabled=False):
        products = torch.bmm(rows.unflatten(0, (groups, -1)), weights).flatten(0, 1)
    return products[:count] if count % groups else products


def _fused_attention(
    on_cpu: Kernel,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    """With dropout the CPU spells attention out, in matrices that no GPU would store."""
    if query.dim() != 4:
        return on_cpu(query, key, value, attn_mask, dropout_p, is_causal, scale=scale, enable_gqa=enable_gqa)
    if attn_mask is None and query.shape[-1] == value.shape[-1]:
        return aten._scaled_dot_product_flash_attention(query, key, value, dropout_p, is_causal, scale=scale)[0]
    if enable_gqa:
        key, value = (part.repeat_interleave(query.shape[1] // part.shape[1], 1) for part in (key, value))
    if attn_mask is not None:
        if attn_mask.dtype == torch.bool:
            attn_mask = torch.zeros_like(attn_mask, dtype=query.dtype).masked_fill(~attn_mask, -torch.inf)
        attn_mask = attn_mask.expand(*query.shape[:3], key.shape[2])
    fused = aten._scaled_dot_product_efficient_attention
    return fused(query, key, value, attn_mask, True, dropout_p, is_causal, scale=scale)[0]
