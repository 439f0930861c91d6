"""Arithmetic on sizes that are whole numbers or expressions, which leaves no guards in Dynamo's symbols."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import sympy
from torch import SymInt, Tensor
from torch.fx import Node

from .internals import expressions_of
from .shapes import Symbols

# A whole number, or a SymPy expression.
Extent = Any


def extent(number: object) -> Extent:
    return _plain(expressions_of(number)[1]) if isinstance(number, SymInt) else number


def shape_of(tensor: Tensor) -> list[Extent]:
    return [extent(size) for size in tensor.shape]


def difference(left: Extent, right: Extent) -> Extent:
    return left - right if isinstance(left, int) and isinstance(right, int) else _expanded(left - right)


def quotient(whole: Extent, factors: Iterable[Extent]) -> Extent | None:
    """None unless the factors are sure to divide it."""
    part = math.prod(factors)
    if isinstance(whole, int) and isinstance(part, int):
        return whole // part if part and whole % part == 0 else None
    return _cancelled(whole, part)


@lru_cache(4096)
def _expanded(expression: Extent) -> Extent:
    return _plain(sympy.expand(expression))


@lru_cache(4096)
def _cancelled(whole: Extent, part: Extent) -> Extent | None:
    ratio = sympy.cancel(sympy.sympify(whole) / part)
    return _plain(ratio) if sympy.denom(ratio) == 1 and ratio.is_integer else None


def _plain(expression: Extent) -> Extent:
    return int(expression) if expression.is_Integer else expression


class Sizes:
    """What sizes come to in one call."""

    def __init__(self, symbols: Symbols) -> None:
        self._values = symbols
        self._known: dict[Extent, int] = {}

    def of(self, size: Extent) -> int:
        size = extent(size)
        if not isinstance(size, int) and size not in self._known:
            self._known[size] = int(size.xreplace({s: sympy.Integer(self._values[s.name]) for s in size.free_symbols}))
        return size if isinstance(size, int) else self._known[size]

    def bytes_of(self, node: Node) -> int:
        """0 unless its value is one tensor."""
        value = node.meta.get("val")
        return math.prod(map(self.of, value.shape)) * value.element_size() if isinstance(value, Tensor) else 0
