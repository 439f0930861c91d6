"""What DDP and FSDP2 allocate around a step, and how ranks come to the same plan."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from .device import Device
from .internals import active_ddp, base_of, plain_parts, sharded_groups, shared_store


def agreed(key: str, value: Any) -> Any:
    """What the first rank to come here had. No rank waits, so ranks whose batches differ cannot block each other."""
    if not (torch.distributed.is_available() and torch.distributed.is_initialized()):
        return value
    name = f"remat/{hashlib.sha256(key.encode()).hexdigest()}"
    return json.loads(shared_store().compare_set(name, "", json.dumps(value)))


class Ranks:
    def __init__(self, modules: Iterable[nn.Module]) -> None:
        """Among the modules, or around the call, may be wrappers that share the work with other ranks."""
        listed = list(modules)
        wrappers = {wrapper for wrapper in (*listed, active_ddp()) if isinstance(wrapper, DistributedDataParallel)}
        self._bucketed = [(p, w) for w in wrappers for p in w.parameters() if p.requires_grad]
        self._groups = list({g.identity: g for module in listed for g in sharded_groups(module)}.values())
        self._viewing = {id(p): wrapper for p, wrapper in self._bucketed if wrapper.gradient_as_bucket_view}
        self._shards = {id(shard) for group in self._groups for shard in group.shards}
        self.shards = bool(self._groups)
        self.reduces = bool(self._groups or wrappers)

    def as_sharded(self, tensors: list[Tensor]) -> list[Tensor]:
        """With the shards in place of any parameters that are still gathered from an earlier call."""
        gathered = {id(whole) for group in self._groups for whole in group.gathered}
        return [*(t for t in tensors if id(t) not in gathered), *(s for group in self._groups for s in group.shards)]

    def counts_gradient(self, tensor: Tensor) -> bool:
        """Whether its gradient lies in what `resident_bytes` covers."""
        if (wrapper := self._viewing.get(id(tensor))) is not None:
            # Under `no_sync`, DDP leaves a new gradient where it is.
            return (
                wrapper.require_backward_grad_sync if tensor.grad is None else base_of(tensor.grad) is not tensor.grad
            )
        return id(tensor) in self._shards

    def resident_bytes(self, device: Device) -> int:
        total = sum(device.counted(parameter.nbytes, parameter.device) for parameter, _ in self._bucketed)
        if not self._groups:
            return total
        root, *layers = sizes = [_Sizes(group, device) for group in self._groups]
        total += sum(size.sharded_gradients + size.padding for size in sizes)
        total += root.weights + root.gradients
        total += sum(size.weights for size in layers if size.group.stays_gathered)
        total += sum(size.reduced for size in sizes if size.group.keeps_gradients)
        # In the backward pass a layer's weights and gradients exist, with the next layer's weights on their
        # way and the last layer's gradients on theirs. A back end may copy either of those once more.
        return total + max((size.in_flight for size in layers), default=0)

    def closing_bytes(self, device: Device) -> int:
        """The outermost parameters are gathered before the step and reduced after it, through a buffer and its copy."""
        root = _Sizes(self._groups[0], device) if self._groups else None
        return 2 * max(root.weights, root.reduced) if root else 0


class _Sizes:
    """Of a group of parameters that FSDP2 moves together."""

    def __init__(self, group: SimpleNamespace, device: Device) -> None:
        def total(shards: Iterable[Tensor], dtype: torch.dtype | None, ranks: int) -> int:
            return sum(device.counted(_padded(s, group.ranks) * ranks * (dtype or s.dtype).itemsize) for s in shards)

        trained = [shard for shard in group.shards if shard.requires_grad]
        self.group = group
        self.weights = total(group.shards, group.policy.param_dtype, group.ranks)
        self.gradients = total(trained, group.policy.param_dtype, group.ranks)
        self.reduced = total(trained, group.policy.reduce_dtype or group.policy.param_dtype, group.ranks)
        self.sharded_gradients = total(trained, None, 1)
        # Ranks whose shards are short count as the others do, so that all have the same graph.
        own = sum(device.counted(part.nbytes) for shard in group.shards for part in plain_parts(shard))
        self.padding = max(0, total(group.shards, None, 1) - own)
        moving = max(self.weights, self.reduced)
        self.in_flight = (1 + group.prefetched) * self.weights + self.gradients + self.reduced + moving


def _padded(shard: Tensor, ranks: int) -> int:
    """The elements that each rank has of a parameter, whose rows are padded to a multiple of the ranks."""
    rows = shard.shape[0]
    return -(-rows // ranks) * (shard.numel() // max(1, rows))
