"""Finding the regions: operators that work on the same rows, and are linked by wide tensors that nothing else needs."""

from __future__ import annotations

import operator
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from os.path import commonprefix

from torch.fx import Node

from ..joint import Joint, is_view
from ..scopes import scope_of
from ..sizes import Extent, Sizes, shape_of
from .rows import PRODUCTS, RESHAPES, Axis, Cut, cut_along, kind_of

FEWEST_ROWS = 2
# A region must hide this share of what it reads and leaves, which exists whole all the same.
_LEAST_HIDDEN = 0.75
# A tensor of at most this share of the stream's size is a few numbers for each row.
_THIN = 0.25


@dataclass(eq=False)
class Region:
    cuts: dict[Node, Cut]
    # The rows of the tensor that it grew from.
    length: Extent

    def axis_of(self, node: Node) -> Axis | None:
        """Of a tensor that the region makes row by row."""
        maker, position = maker_of(node)
        return self.cuts[maker].results[position] if maker in self.cuts else None

    def reads_in_step(self, reader: Node, source: Node) -> bool:
        """Whether each chunk of the reader needs only the same chunk of the source."""
        if reader.target is operator.getitem:
            return self.axis_of(reader) is not None
        axis = self.axis_of(source)
        return axis is not None and reader in self.cuts and self.cuts[reader].operands.get(source) == axis

    def hides(self, node: Node) -> bool:
        """Whether a tensor that it makes never exists whole."""
        if self.axis_of(node) is None:
            return False
        views = (view for user in node.users if is_view(user.target) for view in tensors_of(user))
        return all(self.reads_in_step(user, node) for user in node.users) and all(map(self.hides, views))

    def made(self) -> list[Node]:
        """The tensors with storage of their own."""
        return [tensor for node in self.cuts if not is_view(node.target) for tensor in tensors_of(node)]


def module_of(nodes: Collection[Node]) -> str:
    """The one that has all the products among them, or else all of them. Empty if they are in none."""
    products = [node for node in nodes if kind_of(node) in PRODUCTS]
    scopes = sorted(set(map(scope_of, products or nodes)) - {""})
    return ".".join(commonprefix([scope.split(".") for scope in scopes])) or next(iter(scopes), "")


def maker_of(node: Node) -> tuple[Node, int]:
    """A tensor's operator, and its position among that operator's results."""
    return node.args if node.target is operator.getitem else (node, 0)  # type: ignore[return-value]


def tensors_of(node: Node) -> list[Node]:
    return list(node.users) if isinstance(node.meta.get("val"), list | tuple) else [node]


def stream_bytes(joint: Joint, sizes: Sizes) -> int:
    """The size of what passes from layer to layer, which is the narrower side of a product. Only more is wide."""
    sides = (
        (node.args[0] if kind_of(node) == "convolution" else node.args[-2], node)
        for node in joint.forward
        if kind_of(node) in (*PRODUCTS, "convolution")
    )
    return max((min(map(sizes.bytes_of, pair)) for pair in sides), default=0)  # type: ignore[arg-type]


class RegionFinder:
    def __init__(self, joint: Joint, sizes: Sizes, stream: int) -> None:
        self._joint, self._sizes, self._stream = joint, sizes, stream
        self._taken: set[Node] = set()

    def find(self) -> Iterator[Region]:
        """From the widest."""
        seeds = [tensor for node in self._joint.forward for tensor in tensors_of(node) if self._is_wide(tensor)]
        tried: set[Node] = set()
        for seed in sorted(seeds, key=self._sizes.bytes_of, reverse=True):
            if maker_of(seed)[0] in tried:
                continue
            grown = [region for start in self._starts(seed) if (region := self._grow(*start)).hides(seed)]
            if not grown:
                continue
            region = max(grown, key=lambda found: (self._hidden_bytes(found), self._sizes.of(found.length)))
            tried.update(region.cuts)
            self._trim(region)
            self._bridge(region)
            if self._hidden_bytes(region) > _LEAST_HIDDEN * self._edge_bytes(region):
                self._taken.update(region.cuts)
                yield region

    def _is_wide(self, node: Node) -> bool:
        return self._sizes.bytes_of(node) > self._stream

    def _starts(self, seed: Node) -> Iterator[tuple[Node, int]]:
        """A product or a loss flattens the batch and the tokens, which only the views around it tell apart."""
        read = (source for source in maker_of(seed)[0].all_input_nodes if kind_of(source) in RESHAPES)
        views = [*(user for user in seed.users if kind_of(user) in RESHAPES), *(v.all_input_nodes[0] for v in read)]
        rank = seed.meta["val"].dim()
        for tensor in (seed, *(view for view in views if view.meta["val"].dim() > rank and self._is_wide(view))):
            value = tensor.meta["val"]
            for dim in range(value.dim()):
                is_features = value.dim() > 1 and self._sizes.of(value.stride(dim)) == 1
                if not is_features and self._sizes.of(value.size(dim)) >= 2 * FEWEST_ROWS:
                    yield tensor, dim

    def _grow(self, seed: Node, dim: int) -> Region:
        region = Region({}, shape_of(seed.meta["val"])[dim])
        waiting, seen = [(seed, Axis(dim))], {seed}
        for tensor, axis in waiting:
            maker, position = maker_of(tensor)
            for node, known in [(maker, position), *((user, tensor) for user in tensor.users)]:
                if cut := self._join(region, node, known, axis):  # type: ignore[arg-type]
                    made = [(result, region.axis_of(result)) for result in tensors_of(node)]
                    for linked, found in (*cut.operands.items(), *made):
                        if found and linked not in seen and self._is_wide(linked):
                            seen.add(linked)
                            waiting.append((linked, found))
        return region

    def _join(self, region: Region, node: Node, known: Node | int, axis: Axis) -> Cut | None:
        cut = None if node in region.cuts or node in self._taken else cut_along(node, known, axis)
        if cut:
            region.cuts[node] = cut
        return cut

    def _trim(self, region: Region) -> None:
        """Leaves whole each operator whose tensors all exist whole anyway."""
        storage = self._joint.storage
        hidden = set(storage(t for t in region.made() if self._is_wide(t) and region.hides(t)))
        for node in sorted(region.cuts):
            if is_view(node.target):
                # An expanded tensor is wide only in its shape.
                stays = kind_of(node) == "expand" or region.axis_of(node.all_input_nodes[0]) is not None
            else:
                stays = not hidden.isdisjoint(storage([node, *node.all_input_nodes]))
            if not stays:
                del region.cuts[node]

    def _bridge(self, region: Region) -> None:
        """Adds the operators on thin tensors that lead from the region back into it, such as a row's maximum."""
        members = set(region.cuts)
        waiting = [tensor for node in region.cuts for tensor in tensors_of(node)]
        for tensor in waiting:
            axis = region.axis_of(tensor)
            if axis and self._sizes.bytes_of(tensor) <= _THIN * self._stream:
                waiting += (t for n in tensor.users if self._join(region, n, tensor, axis) for t in tensors_of(n))
        for node in sorted(set(region.cuts) - members, reverse=True):
            if not any(region.reads_in_step(user, tensor) for tensor in tensors_of(node) for user in tensor.users):
                del region.cuts[node]

    def _hidden_bytes(self, region: Region) -> int:
        return self._total(filter(region.hides, region.made()))

    def _edge_bytes(self, region: Region) -> int:
        read = (source for cut in region.cuts.values() for source in cut.operands if not region.axis_of(source))
        distinct = {(self._joint.storage([s]), self._joint.primals_shown([s])): s for s in read}
        return self._total(
            [*distinct.values(), *(t for t in region.made() if region.axis_of(t) and not region.hides(t))]
        )

    def _total(self, tensors: Iterable[Node]) -> int:
        return sum(map(self._sizes.bytes_of, tensors))
