"""Sizes of tensors, and names for people."""

from __future__ import annotations

import re
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.fx import Node
from torch.utils._dtype_abbrs import dtype_abbrs

_CUDA_BLOCK = 512
_MODEL = re.compile(r".*\.cell_contents|.*\.__self__|.*?G\['__import_\w+'\]\.\w+|.*?[LG]\['\w+'\]")


def storage_bytes(tensor: Tensor) -> int:
    size = tensor.untyped_storage().nbytes() if tensor.layout == torch.strided else dense_bytes(tensor)
    return -(-size // _CUDA_BLOCK) * _CUDA_BLOCK if tensor.device.type == "cuda" else size


def dense_bytes(tensor: Tensor) -> int:
    return tensor.numel() * tensor.element_size()


def shown_bytes(tensor: Tensor) -> int:
    """What a tensor shows of its storage: less than all for a slice, and each byte once if it is expanded."""
    return min(dense_bytes(tensor), storage_bytes(tensor))


def storage_key(tensor: Tensor) -> int:
    """The same for tensors that share storage."""
    return tensor.untyped_storage()._cdata if tensor.layout == torch.strided else id(tensor)


def total_bytes(tensors: Iterable[Tensor]) -> int:
    """Shared storage counts once. A batch that is a slice of a whole data set counts as the batch."""
    by_storage: dict[int, list[Tensor]] = {}
    for tensor in {id(tensor): tensor for tensor in tensors}.values():
        by_storage.setdefault(storage_key(tensor), []).append(tensor)
    return sum(min(storage_bytes(group[0]), sum(map(dense_bytes, group))) for group in by_storage.values())


def shape_text(tensor: Tensor) -> str:
    return f"{dtype_abbrs.get(tensor.dtype, tensor.dtype)}[{','.join(map(str, tensor.shape))}]"


def scope_of(node: Node) -> str:
    """The dotted path of the module that made the node, or whose gradient it computes."""
    stack = node.meta.get("nn_module_stack") or node.meta.get("fwd_nn_module_stack")
    if not stack:
        # Autograd's own sums of gradients go with the part that came last.
        summed = node.target is torch.ops.aten.add.Tensor and node.meta.get("partitioner_tag") == "is_backward"
        return scope_of(node.all_input_nodes[-1]) if summed else ""
    source, _ = next(reversed(stack.values()))
    # Dynamo writes an expression, such as L['self'].layers[0]._modules['norm'], whose start is the model.
    within = _MODEL.sub("", source, count=1)
    return ".".join(word for word in re.findall(r"[\w -]+", within) if word != "_modules")
