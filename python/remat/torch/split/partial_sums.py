"""Adding up the chunks' shares of a sum, such as a weight's gradient, in place and without losing digits."""

from __future__ import annotations

from typing import Any

import torch
from torch.fx import Node

from ..editor import Editor

aten = torch.ops.aten

ACCUMULATING = {aten.mm.default: aten.addmm.default, aten.bmm.default: aten.baddbmm.default}
# Each product that is added to 16-bit numbers rounds them again. Runs this long keep the error under twice eager's.
_RUN = 4


class PartialSum:
    def __init__(self, editor: Editor, node: Node, count: int) -> None:
        """Of the tensor `node`, in `count` shares."""
        self._editor, self._like = editor, node.meta["val"]
        dtype = self._like.dtype
        self._longest_run = _RUN if dtype.itemsize <= 2 else count
        # Two runs cost one more rounding, with or without a wider type.
        self._dtype = dtype
        if dtype.is_floating_point and not (node.target in ACCUMULATING and count <= 2 * _RUN):
            self._dtype = torch.promote_types(dtype, torch.float32 if self._like.dim() else torch.float64)
        self._total: Node | None = None
        self._run: Node | None = None
        self._products = 0

    def add(self, share: Node) -> None:
        if self._total is None:
            self._total = self._editor.cast(share, self._dtype)
        else:
            self._total = self._overwriting(aten.add.Tensor, self._total, share)

    def add_product(self, target: Any, left: Node, right: Node) -> None:
        if self._run is None:
            self._run = self._editor.add(target, left, right)
        else:
            self._run = self._overwriting(ACCUMULATING[target], self._run, left, right)
        self._products += 1
        if self._products % self._longest_run == 0:
            self._end_run()

    def total(self) -> Node:
        self._end_run()
        assert self._total is not None
        return self._editor.laid_out_as(self._total, self._like)

    def _end_run(self) -> None:
        run, self._run = self._run, None
        if run is not None:
            self.add(run)

    def _overwriting(self, target: Any, *args: Node) -> Node:
        node = self._editor.add(target, *args)
        node.meta["overwrites"] = True
        return node
