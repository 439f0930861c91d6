"""The numbers of a graph that serves many shapes, worked out from one call's arguments."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from torch.fx import Node

from .internals import PythonPrinter, expressions_of
from .tensors import Layout

SYMBOLIC = torch.SymInt | torch.SymBool | torch.SymFloat

# What Dynamo's symbols come to in one call, by their names.
Symbols = Mapping[str, int]


@dataclass(frozen=True)
class Formula:
    """Stands for the value at this position in a call's `Numbers`."""

    position: int


class Numbers(tuple[int, ...]):
    def resolve(self, value: Any) -> Any:
        return self[value.position] if isinstance(value, Formula) else value


class Shapes:
    def __init__(self, inputs: Sequence[Node], definitions: Mapping[Any, Any]) -> None:
        """`definitions` gives further symbols, in terms of those of the inputs."""
        self.definitions = definitions
        self._read: Any = None
        self._formulas: dict[Any, Formula] = {}
        self._extents: set[int] = set()
        self._evaluate: Any = None
        # For each symbol, Python that reads it from the list of inputs.
        self._sources: dict[Any, str] = {}
        for position, node in enumerate(inputs):
            value, name = node.meta.get("val"), f"inputs[{position}]"
            if isinstance(value, Tensor) and value.layout == torch.strided:
                for axis in range(value.dim()):
                    self._note(value.size(axis), f"{name}.size({axis})")
                    self._note(value.stride(axis), f"{name}.stride({axis})")
                self._note(value.storage_offset(), f"{name}.storage_offset()")
            else:
                self._note(value, name)

    def _note(self, value: object, source: str) -> None:
        if isinstance(value, torch.SymInt):
            self._sources |= {expression: source for expression in expressions_of(value) if expression.is_Symbol}

    def knows(self, value: object) -> bool:
        """Whether a number follows from the inputs' shapes and whole numbers, without running anything."""
        return not isinstance(value, SYMBOLIC) or all(
            symbol in self._sources or symbol in self.definitions for symbol in expressions_of(value)[1].free_symbols
        )

    def formula(self, value: Any) -> Any:
        """Of a value that it `knows`. What is not symbolic stands for itself."""
        if not isinstance(value, SYMBOLIC):
            return value
        expression = expressions_of(value)[1]
        if expression.is_Integer:
            return int(expression)
        if expression not in self._formulas:
            self._formulas[expression], self._evaluate = Formula(len(self._formulas)), None
        return self._formulas[expression]

    def layout(self, tensor: Tensor) -> Layout:
        def extent(value: object) -> object:
            formula = self.formula(value)
            if isinstance(formula, Formula):
                self._extents.add(formula.position)
            return formula

        layout = Layout.of(tensor)
        # An input may be a view of something whose size is no input.
        if not self.knows(layout.storage_bytes):
            layout = replace(layout, storage_bytes=tensor.numel() * tensor.element_size())
        return layout.with_numbers(extent)

    @property
    def vary(self) -> bool:
        return bool(self._extents)

    def symbols(self, inputs: Sequence[object]) -> Symbols:
        if self._read is None:
            self._read = eval(f"lambda inputs: {{{', '.join(f'{s.name!r}: {t}' for s, t in self._sources.items())}}}")
        symbols: Symbols = self._read(inputs)
        return symbols

    def numbers(self, symbols: Symbols) -> Numbers:
        if self._evaluate is None:
            text = PythonPrinter().doprint
            defined = "".join(f"({symbol} := {text(value)}), " for symbol, value in self.definitions.items())
            parameters = ", ".join([*map(str, self._sources), "**_"])
            body = f"[{defined}[{', '.join(map(text, self._formulas))}]][-1]"
            self._evaluate = eval(f"lambda {parameters}: {body}", {"math": math, "torch": torch})
        return Numbers(self._evaluate(**symbols))

    def extents(self, numbers: Numbers) -> tuple[int, ...]:
        """The numbers that tensors' sizes depend on."""
        return tuple(numbers[position] for position in sorted(self._extents))
