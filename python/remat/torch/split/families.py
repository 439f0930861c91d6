"""A graph's regions, in families that are split alike, and the graph with some of them split."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.fx import GraphModule, Node

from ..editor import Editor, copy_graph, stated
from ..internals import FloorDiv, new_size
from ..joint import Joint
from ..scopes import scope_of
from ..sizes import Extent, Sizes, extent
from .chunking import NO_MODULE, Bounds, Chunker
from .early_gradient import derivable_early, derive_early
from .lowering import lower
from .regions import FEWEST_ROWS, Region, RegionFinder, stream_bytes
from .rows import Cut

aten = torch.ops.aten

_MOST_CHUNKS = 64
# Each chunk reads and writes the sums whole, so that chunks of less than this share of them save little and cost much.
_SHARE_OF_SUMS = 0.25
_SMALLEST_CHUNK_BYTES = 16 * 2**10
# Without a product there is no stream to go by, and the region's own inputs soon outweigh its chunks.
_SHARE_WITHOUT_STREAM = 1 / 8


class Family:
    """Regions that are as wide as each other, such as the MLPs of all layers."""

    def __init__(self, regions: Sequence[Region], sizes: Sizes, stream: int) -> None:
        self.regions = regions
        self._widest = _widest(regions[0], sizes)
        self._sums = [tensor for tensor in regions[0].made() if regions[0].axis_of(tensor) is None]
        self._stream_share = stream / sizes.bytes_of(self._widest) or _SHARE_WITHOUT_STREAM
        axes = [a for r in regions for cut in r.cuts.values() for a in (*cut.operands.values(), *cut.results) if a]
        # The rows that other tensors have before and after those of the one that each region grew from.
        self.head, self.tail = -min(axis.head for axis in axes), -min(axis.tail for axis in axes)
        self.length: Extent = regions[0].length + self.head + self.tail
        # Where lengths vary, the first and the last chunk must have all the rows that a shift leaves out.
        shifted = max(axis.head + axis.tail for axis in axes) + self.head + self.tail
        self._fewest_rows = FEWEST_ROWS + (0 if isinstance(self.length, int) else shifted)
        self._scopes = {scope_of(node) for region in regions for node in region.cuts}

    def widest_bytes(self, sizes: Sizes) -> int:
        return sizes.bytes_of(self._widest)

    def has_rows_for(self, count: int, sizes: Sizes) -> bool:
        return sizes.of(self.length) >= count * self._fewest_rows

    def most_chunks(self, sizes: Sizes) -> int:
        """A power of two. With more, other tensors would be larger than a chunk."""
        widest, sums = self.widest_bytes(sizes), max(map(sizes.bytes_of, self._sums), default=0)
        narrowest, count = max(self._stream_share * widest, _SHARE_OF_SUMS * sums, 2 * _SMALLEST_CHUNK_BYTES), 1
        while count < _MOST_CHUNKS and widest > count * narrowest and self.has_rows_for(2 * count, sizes):
            count *= 2
        return count

    def has_scope(self, scope: str) -> bool:
        """Before or after it is split."""
        module, is_split, _ = scope.removeprefix(NO_MODULE).partition(".piece ")
        return any(own.startswith(module) for own in self._scopes) if is_split else scope in self._scopes


def _widest(region: Region, sizes: Sizes) -> Node:
    return max(filter(region.hides, region.made()), key=sizes.bytes_of)


# How many chunks each family is split into. One that is not named stays whole.
Counts = Mapping[Family, int]


class Splitter:
    def __init__(self, module: GraphModule, forward_outputs: int | None, sizes: Sizes) -> None:
        """Which tensors are wide goes by the `sizes` of one call."""
        self._module, self._forward_outputs = copy_graph(module), forward_outputs
        self.families: list[Family] = []
        joint = Joint(self._module, forward_outputs)
        if not (joint.forward and joint.primals):
            return
        editor, stream = Editor(self._module, sizes), stream_bytes(joint, sizes)
        _put_in_order(joint, editor.start)
        lower(editor, lambda node: sizes.bytes_of(node) > stream)
        joint = Joint(self._module, forward_outputs)
        _add_gradients_in_place(joint)
        alike: dict[object, list[Region]] = {}
        for region in RegionFinder(joint, sizes, stream).find():
            widest = _widest(region, sizes).meta["val"]
            size = math.prod(map(extent, widest.shape)) * widest.element_size()
            alike.setdefault((size, region.length), []).append(region)
        self.families = [Family(regions, sizes, stream) for regions in alike.values()]
        self._early = {r: derivable_early(joint, r) for family in self.families for r in family.regions}
        self._late = joint.late

    def split(self, counts: Counts, sizes: Sizes) -> GraphModule:
        module = copy_graph(self._module)
        module.meta = {"definitions": {}, "defined": []}
        editor, named = Editor(module, sizes), {node.name: node for node in module.graph.nodes}
        late = {named[node.name] for node in self._late}
        chosen = [family for family in self.families if family in counts]
        copies = {region: _copied(region, named) for family in chosen for region in family.regions}
        for region in copies:
            nodes = [named[node.name] for node in self._early[region] or ()]
            if nodes and late.issuperset(nodes):
                derive_early(editor, nodes, late, copies.values())
        for family in chosen:
            bounds = Bounds(_rows(editor, module, family, counts[family], sizes), family.head, family.tail)
            for region in map(copies.__getitem__, family.regions):
                chunker = Chunker(editor, region, bounds)
                for is_late in (False, True):
                    if members := sorted(node for node in region.cuts if (node in late) == is_late):
                        chunker.rewrite(members)
        module.graph.eliminate_dead_code()
        return module


def _put_in_order(joint: Joint, start: Node) -> None:
    """Formulas, then the forward pass, then the backward pass. A custom function's derivative may mix the last two."""
    output = joint.module.graph.output_node()
    for node in list(joint.module.graph.nodes):
        if node.op == "call_function" and joint.is_formula(node):
            node.target, node.args = stated, ()
            start.append(node)
        elif node in joint.late and node.op not in ("placeholder", "output"):
            output.prepend(node)


def _rows(editor: Editor, module: GraphModule, family: Family, count: int, sizes: Sizes) -> list[Any]:
    """They differ by one at most, and none is fewer for a longer batch, whose plan thus covers a shorter one."""
    if isinstance(family.length, int):
        return [(family.length + index) // count for index in range(count)]
    rows = [new_size(editor.mode, 8 + sizes.of(family.length) // count) for _ in range(count)]
    for index, number in enumerate(rows):
        module.meta["definitions"][extent(number)] = FloorDiv(family.length + index, count)
        module.meta["defined"].append(editor.number(number))
    return rows


def _copied(region: Region, named: Mapping[str, Node]) -> Region:
    cuts = {
        named[node.name]: Cut({named[source.name]: axis for source, axis in cut.operands.items()}, cut.results)
        for node, cut in region.cuts.items()
    }
    return Region(cuts, region.length)


def _add_gradients_in_place(joint: Joint) -> None:
    """A tied weight's two gradients would otherwise need room for a third, just when all the others exist."""
    for result in joint.storage(joint.gradients):
        if result.node.target is aten.add.Tensor:
            result.node.meta["overwrites"] = True
