"""Tensors without their data, and places in the user's code."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from .internals import dtype_abbrs

Path = tuple[int, ...]

OWN_FOLDERS = tuple(folder + os.sep for folder in (torch.__path__[0], os.path.dirname(__file__)))


@dataclass(frozen=True)
class Layout:
    """In a graph that serves many shapes, its numbers may be formulas until `with_numbers` replaces them."""

    shape: tuple[Any, ...]
    stride: tuple[Any, ...]
    dtype: torch.dtype
    device: torch.device
    storage_bytes: Any

    @staticmethod
    def of(tensor: Tensor) -> Layout:
        if tensor.is_nested:
            return Layout.dense([tensor.numel()], tensor.dtype, tensor.device)
        if tensor.layout != torch.strided:
            return Layout.dense(tensor.shape, tensor.dtype, tensor.device)
        size = tensor.untyped_storage().nbytes()
        return Layout(tuple(tensor.shape), tensor.stride(), tensor.dtype, tensor.device, size)

    @staticmethod
    def dense(shape: Sequence[int], dtype: torch.dtype, device: torch.device) -> Layout:
        stride = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        return Layout(tuple(shape), stride, dtype, device, math.prod(shape) * dtype.itemsize)

    def with_numbers(self, number: Callable[[Any], Any]) -> Layout:
        shape, stride = tuple(map(number, self.shape)), tuple(map(number, self.stride))
        return Layout(shape, stride, self.dtype, self.device, number(self.storage_bytes))

    @property
    def elements(self) -> int:
        return int(math.prod(self.shape))

    @property
    def dense_bytes(self) -> int:
        return self.elements * self.dtype.itemsize

    @property
    def span(self) -> int:
        """The elements from its first to its last."""
        steps = zip(self.shape, self.stride, strict=True)
        return int(1 + sum((size - 1) * stride for size, stride in steps)) if self.elements else 0

    def is_ordered_as(self, other: Layout) -> bool:
        steps = zip(self.shape, self.stride, other.stride, strict=False)
        return self.shape == other.shape and all(size == 1 or ours == theirs for size, ours, theirs in steps)

    def __str__(self) -> str:
        return f"{dtype_abbrs.get(self.dtype, self.dtype)}[{','.join(map(str, self.shape))}]"


def tensors_in(value: object, path: Path = ()) -> Iterator[tuple[Path, Tensor]]:
    if isinstance(value, Tensor):
        yield path, value
    elif isinstance(value, list | tuple):
        for index, member in enumerate(value):
            yield from tensors_in(member, (*path, index))


def fills_its_storage(tensor: Tensor) -> bool:
    return type(tensor) in (Tensor, nn.Parameter) and tensor.nbytes == tensor.untyped_storage().nbytes()


def copy_of(tensor: Tensor) -> Tensor:
    """With the same strides, which views and compiled kernels rely on."""
    if tensor.is_contiguous():
        return tensor.clone()
    return tensor.as_strided([Layout.of(tensor).span], [1]).clone().as_strided(tensor.shape, tensor.stride())


class Chunk(NamedTuple):
    """One part of a region that is split by rows."""

    module: str
    number: int
    among: int

    def scope(self, unsplit: str) -> str:
        """The core knows a split module by the name of its parts."""
        within = unsplit.removeprefix(self.module) if unsplit.startswith(f"{self.module}.") else ""
        return f"{self.module}.piece {self.number + 1} of {self.among}{within}"


def users_line(stack: str | None) -> str:
    """The last place in a printed stack that is in neither PyTorch nor Remat."""
    places = re.findall(r'File "(.+?)", line (\d+)', stack or "")
    own = [place for place in places if not place[0].startswith((*OWN_FOLDERS, "<"))]
    return ":".join(own[-1]) if own else "an unknown line"
