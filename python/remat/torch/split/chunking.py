"""Rewriting a region as a loop over chunks of its rows, unrolled."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import Node
from torch.fx.node import map_arg

from ..editor import Editor
from ..kernel import argument, is_random, is_repeatable
from ..tensors import Chunk
from .partial_sums import ACCUMULATING, PartialSum
from .regions import Region, maker_of, module_of, tensors_of
from .rows import PRODUCTS, RESHAPES, SLICES, Axis, kind_of, values_of

aten = torch.ops.aten

NO_MODULE = "(no module)"


class Bounds:
    """Where the chunks lie. `rows` has each one's share of the rows from `-head` to `length + tail`."""

    def __init__(self, rows: Sequence[Any], head: int, tail: int) -> None:
        self.count = len(rows)
        self._edges, self._head, self._tail = list(itertools.accumulate(rows, initial=0)), head, tail

    def edge(self, axis: Axis, index: int) -> Any:
        """The first row of a chunk, or the end of the last."""
        first, end = axis.head + self._head, self._edges[-1] - axis.tail - self._tail
        if isinstance(end, int):
            return min(max(self._edges[index], first), end)
        return first if index == 0 else end if index == self.count else self._edges[index]

    def rows(self, axis: Axis, index: int) -> Any:
        return self.edge(axis, index + 1) - self.edge(axis, index)


class Chunker:
    def __init__(self, editor: Editor, region: Region, bounds: Bounds) -> None:
        self._editor, self._region, self._bounds = editor, region, bounds
        self._module = module_of(region.cuts) or NO_MODULE
        self._chunks: dict[tuple[Node, Axis, int], Node] = {}
        self._axes = {tensor: region.axis_of(tensor) for node in region.cuts for tensor in tensors_of(node)}
        self._needed_whole = {tensor for tensor in region.made() if not region.hides(tensor)}

    def rewrite(self, members: Sequence[Node]) -> None:
        """Those of one pass, in their order. The nodes that they replace are left for dead code elimination.

        A loop takes members until one needs all the rows of an earlier one. What reads them from outside follows it.
        """
        loop: dict[Node, None] = {}
        following: dict[Node, None] = {}
        unvisited = set(members)
        node, end = members[0], max(tensors_of(members[-1])).next
        while node is not end:
            sources = node.all_input_nodes
            waits = any(s in following or (maker_of(s)[0] in loop and not self._in_step(node, s)) for s in sources)
            is_member = node in self._region.cuts
            # Random operators must keep their order.
            if waits and (is_member or is_random(node) or not is_repeatable(maker_of(node)[0])):
                self._unroll(list(loop), list(following), node)
                loop, following, waits = {}, {}, False
            if is_member:
                # A second visit would add its sums up twice.
                unvisited.remove(node)
                loop[node] = None
            elif waits:
                following[node] = None
            node = node.next
        self._unroll(list(loop), list(following), end)

    def _in_step(self, reader: Node, source: Node) -> bool:
        return reader.target is operator.getitem or self._region.reads_in_step(reader, source)

    def _unroll(self, loop: Sequence[Node], following: Sequence[Node], place: Node) -> None:
        editor, count = self._editor, self._bounds.count
        tensors = [tensor for node in loop for tensor in tensors_of(node)]
        sums = {tensor: PartialSum(editor, tensor, count) for tensor in tensors if self._axes[tensor] is None}
        # A mask can link all the layers' attention, each of which is then a loop of its own.
        module = (any(kind_of(node) in PRODUCTS for node in loop) and module_of(loop)) or self._module
        for index in range(count):
            for node in loop:
                with editor.before(place, node, chunk=Chunk(module, index, count)):
                    self._add_chunk(node, index, sums)
        for node in loop:
            for original in dict.fromkeys([node, *tensors_of(node)]):
                if original in self._needed_whole:
                    with editor.before(place, node):
                        whole = sums[original].total() if original in sums else self._joined(original)
                    # Its readers may be in other regions, which know it as this node.
                    original.target, original.args, original.kwargs = aten.detach.default, (whole,), {}
                place.prepend(original)
        for node in following:
            place.prepend(node)

    def _add_chunk(self, node: Node, index: int, sums: dict[Node, PartialSum]) -> None:
        editor, cut, kind = self._editor, self._region.cuts[node], kind_of(node)
        args: Any
        args, kwargs = map_arg(
            (node.args, node.kwargs), lambda s: self._chunk(s, cut.operands[s], index) if s in cut.operands else s
        )
        if node in sums and node.target in ACCUMULATING:
            sums[node].add_product(node.target, *args)
            return
        axis, value = cut.results[0], values_of(node)[0]
        changed: dict[str, Any] = {}
        if axis and value is not None:
            changed = dict.fromkeys(("size", "input_sizes"), self._shape(value, axis, index))
        if kind in SLICES and axis and axis.dim == argument(node, "dim") % value.dim():
            read = [*cut.operands.values()][-1]
            short, long = (axis, read) if kind == "slice" else (read, axis)
            start = self._bounds.edge(short, index) - self._bounds.edge(long, index)
            changed |= {"start": start, "end": start + self._bounds.rows(short, index)}
        if kind == "sum" and node in sums and value.is_floating_point():
            changed["dtype"] = torch.promote_types(value.dtype, torch.float32)
        if kind in RESHAPES:
            made = editor.reshape(args[0], changed["size"])
        else:
            made = editor.add_changed(node.target, args, kwargs, changed)
        for tensor in tensors_of(node):
            part = made if tensor is node else editor.add(operator.getitem, made, maker_of(tensor)[1])
            if found := self._axes[tensor]:
                self._chunks[tensor, found, index] = part
            else:
                sums[tensor].add(part)

    def _shape(self, whole: Tensor, axis: Axis, index: int, apart: bool = False) -> list[Any]:
        """Of a chunk. With `apart`, its rows have a dimension of their own."""
        return self._with_rows(whole.shape, axis, self._bounds.rows(axis, index), apart)

    def _with_rows(self, shape: Sequence[Any], axis: Axis, rows: Any, apart: bool) -> list[Any]:
        outer, inner = map(self._editor.as_number, (axis.outer, axis.inner))
        return [
            *shape[: axis.dim],
            *([outer, rows, inner] if apart else [outer * rows * inner]),
            *shape[axis.dim + 1 :],
        ]

    def _chunk(self, source: Node, axis: Axis, index: int) -> Node:
        if (source, axis, index) not in self._chunks:
            self._chunks[source, axis, index] = self._sliced(source, axis, index)
        return self._chunks[source, axis, index]

    def _sliced(self, source: Node, axis: Axis, index: int) -> Node:
        editor, whole = self._editor, source.meta["val"]
        apart = (axis.outer, axis.inner) != (1, 1)
        rows = editor.add(aten.view.default, source, self._with_rows(whole.shape, axis, -1, True)) if apart else source
        start, end = (self._bounds.edge(axis, edge) - self._bounds.edge(axis, 0) for edge in (index, index + 1))
        value = whole.new_empty_strided(self._shape(whole, axis, index, apart), rows.meta["val"].stride())
        part = editor.add_known(value, aten.slice.Tensor, rows, axis.dim + apart, start, end)
        part.meta["bounds_chunks"] = True
        return editor.reshape(part, self._shape(whole, axis, index)) if apart else part

    def _joined(self, tensor: Node) -> Node:
        editor, axis, whole = self._editor, self._axes[tensor], tensor.meta["val"]
        assert axis is not None
        order = editor.memory_order(whole)
        shape, moved = [whole.shape[dim] for dim in order], axis._replace(dim=order.index(axis.dim))
        parts = [
            editor.reshape(
                editor.permute(self._chunks[tensor, axis, index], order),
                self._with_rows(shape, moved, self._bounds.rows(axis, index), apart=True),
            )
            for index in range(self._bounds.count)
        ]
        joined = editor.add(aten.cat.default, parts, moved.dim + 1)
        joined.meta["joins_chunks"] = True
        dense = editor.contiguous(joined)
        merged = editor.add_known(whole.new_empty(shape), aten.view.default, dense, shape)
        merged.meta["bounds_chunks"] = True
        return editor.unpermute(merged, order)
