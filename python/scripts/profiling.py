"""The real peak of a step: by PyTorch's profiler on the CPU, and by the allocator's statistics on CUDA."""

from __future__ import annotations

import gc
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch
from torch import Tensor, UntypedStorage, nn
from torch._C._profiler import _ExtraFields_Allocation
from torch.profiler import ProfilerActivity, profile, record_function

_FREED = "real_peak frees "


def real_peak(step: Callable[[], object], model: nn.Module, inputs: Iterable[Tensor]) -> int:
    """The most that `step` has allocated at once on the model's device, with the model's tensors and the inputs.

    Those exist before, and count until they are freed, as gradients are by `zero_grad`.
    """
    device, existing = _existing_storages(model, inputs)
    before = sum(storage.nbytes() for storage in existing)
    return before + (_cuda_growth(step, device) if device.type == "cuda" else _cpu_growth(step, existing))


def _existing_storages(
    model: nn.Module, inputs: Iterable[Tensor]
) -> tuple[torch.device, weakref.WeakSet[UntypedStorage]]:
    """The references are weak, or the step could free nothing."""
    gradients = [parameter.grad for parameter in model.parameters() if parameter.grad is not None]
    tensors = [*model.parameters(), *model.buffers(), *gradients, *inputs]
    device = next((tensor.device for tensor in tensors if tensor.is_cuda), torch.device("cpu"))
    return device, weakref.WeakSet(tensor.untyped_storage() for tensor in tensors if tensor.device == device)


def _cuda_growth(step: Callable[[], object], device: torch.device) -> int:
    # Garbage collected during the step would hide as much of its growth.
    gc.collect()
    # The allocator keeps its statistics on the host, so they need no synchronisation.
    torch.cuda.reset_peak_memory_stats(device)
    start = torch.cuda.memory_allocated(device)
    step()
    return torch.cuda.max_memory_allocated(device) - start


def _cpu_growth(step: Callable[[], object], existing: Iterable[UntypedStorage]) -> int:
    """The profiler omits the free of an older block, or gives it the size of one that had the same address.

    So its frees count only for blocks that it saw allocated, and the existing storages mark their own.
    """
    finalizers = [weakref.finalize(storage, _mark_free, storage.nbytes()) for storage in existing]
    try:
        with profile(activities=[ProfilerActivity.CPU], profile_memory=True, acc_events=True) as profiler:
            step()
    finally:
        for finalizer in finalizers:
            finalizer.detach()
    assert profiler.profiler is not None and profiler.profiler.kineto_results is not None
    events = _flattened(profiler.profiler.kineto_results.experimental_event_tree())
    sizes: dict[int, int] = {}
    growth = most = 0
    for event in sorted(events, key=lambda event: event.start_time_ns):
        fields = event.extra_fields
        if isinstance(fields, _ExtraFields_Allocation):
            growth -= sizes.pop(fields.ptr, 0)
            if fields.alloc_size > 0:
                sizes[fields.ptr] = fields.alloc_size
                growth += fields.alloc_size
        elif event.name.startswith(_FREED):
            growth -= int(event.name.removeprefix(_FREED))
        most = max(most, growth)
    return most


def _mark_free(size: int) -> None:
    with record_function(f"{_FREED}{size}"):
        pass


def _flattened(events: Iterable[Any]) -> Iterator[Any]:
    for event in events:
        yield event
        yield from _flattened(event.children)
