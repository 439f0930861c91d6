"""Spelling out the operators that hide a reduction over rows, so that all but a sum works row by row."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import torch
from torch.fx import Node

from ..editor import Editor
from ..kernel import argument
from ..sizes import difference, extent, shape_of
from .rows import ELEMENT_LOSSES, MEAN, NLL_LOSSES, NO_REDUCTION, SUM, kind_of

aten = torch.ops.aten


def lower(editor: Editor, is_wide: Callable[[Node], bool]) -> None:
    for node in list(editor.graph.nodes):
        rule = _rule_for(node)
        if rule and any(map(is_wide, [node, *node.all_input_nodes])):
            with editor.before(node, node):
                made = rule(editor, node)
            if isinstance(made, Node):
                node.replace_all_uses_with(made)
            elif made:
                for member in list(node.users):
                    member.replace_all_uses_with(made[member.args[1]])
    editor.graph.eliminate_dead_code()


def _rule_for(node: Node) -> Callable[[Editor, Node], Any] | None:
    kind, reduction = kind_of(node), argument(node, "reduction")
    if kind in NLL_LOSSES:
        return _nll
    if kind in ELEMENT_LOSSES:
        return None if reduction == NO_REDUCTION else _element_loss
    if kind.removesuffix("_backward") in ELEMENT_LOSSES:
        return _element_loss_backward if reduction == MEAN else None
    return {"mean": _mean, "new_zeros": _zeros, "index": _pick, "index_put": _put}.get(kind)


def _reduced(
    editor: Editor, losses: Node, count: Any, dtype: torch.dtype, dims: Any = None, keep: bool = False
) -> Node:
    """Sixteen bits could overflow before the division."""
    wide = torch.promote_types(losses.meta["val"].dtype, torch.float32)
    total = editor.add(aten.sum.dim_IntList, losses, dims, keep, dtype=wide)
    return editor.cast(total if count is None else editor.add(aten.div.Tensor, total, count), dtype)


def _nll(editor: Editor, node: Node) -> list[Node]:
    """The total weight then follows from the labels alone, and is known before any row's scores are."""
    target, weight, dtype = argument(node, "target"), argument(node, "weight"), node.meta["val"][0].dtype
    weights = counted = editor.add(aten.ne.Scalar, target, argument(node, "ignore_index"))
    if weight is not None:
        classes = editor.add(aten.mul.Tensor, editor.cast(target, torch.int64), counted)
        weights = editor.add(aten.mul.Tensor, editor.add(aten.index.Tensor, weight, [classes]), counted)
    total_weight = editor.add(aten.sum.default, weights, dtype=torch.float64)
    losses = editor.add(operator.getitem, editor.add_like(node, reduction=NO_REDUCTION), 0)
    if (reduction := argument(node, "reduction")) != NO_REDUCTION:
        losses = _reduced(
            editor, editor.cast(losses, torch.float64), total_weight if reduction == MEAN else None, dtype
        )
    return [losses, editor.cast(total_weight, dtype)]


def _element_loss(editor: Editor, node: Node) -> Node:
    losses = editor.add_like(node, reduction=NO_REDUCTION)
    count = losses.meta["val"].numel() if argument(node, "reduction") == MEAN else None
    return _reduced(editor, losses, count, node.meta["val"].dtype)


def _element_loss_backward(editor: Editor, node: Node) -> Node:
    gradient = argument(node, "grad_output")
    if gradient.meta["val"].dtype == torch.float16:
        # A share of it could underflow.
        return node
    share = editor.add(aten.div.Tensor, gradient, node.meta["val"].numel())
    return editor.add_like(node, grad_output=share, reduction=SUM)


def _mean(editor: Editor, node: Node) -> Node | None:
    source, dims, made = argument(node, "self"), argument(node, "dim"), node.meta["val"]
    value = source.meta["val"]
    if dims and [dim % value.dim() for dim in dims] == [value.dim() - 1]:
        return None
    count = value.numel() // made.numel()
    return editor.laid_out_as(_reduced(editor, source, count, made.dtype, dims, bool(argument(node, "keepdim"))), made)


def _zeros(editor: Editor, node: Node) -> Node:
    """It would wait for a whole tensor, only to read its type."""
    made = node.meta["val"]
    return editor.add(aten.full.default, list(made.shape), 0, dtype=made.dtype, device=made.device)


def _picked_columns(editor: Editor, node: Node) -> Node | None:
    """For `table[arange(len(table)), columns]`, the columns as `gather` wants them."""
    table, indices = argument(node, "self").meta["val"], argument(node, "indices")
    if table.dim() != 2 or len(indices) != 2 or None in indices or kind_of(indices[0]) not in ("arange", "iota"):
        return None
    counts_rows = not argument(indices[0], "start") and argument(indices[0], "step") in (None, 1)
    shapes = [shape_of(index.meta["val"]) for index in indices]
    if not counts_rows or any(len(s) != 1 or difference(s[0], extent(table.shape[0])) != 0 for s in shapes):
        return None
    if indices[1].meta["val"].dtype != torch.int64:
        return None
    from_end = editor.add(aten.mul.Tensor, editor.add(aten.lt.Scalar, indices[1], 0), table.shape[1])
    return editor.add(aten.unsqueeze.default, editor.add(aten.add.Tensor, indices[1], from_end), 1)


def _pick(editor: Editor, node: Node) -> Node | None:
    columns = _picked_columns(editor, node)
    return columns and editor.add(aten.squeeze.dim, editor.add(aten.gather.default, node.args[0], 1, columns), 1)


def _put(editor: Editor, node: Node) -> Node | None:
    values = argument(node, "values")
    columns = _picked_columns(editor, node) if argument(node, "accumulate") else None
    if columns is None or shape_of(values.meta["val"]) != shape_of(columns.meta["val"])[:1]:
        return None
    return editor.add(aten.scatter_add.default, node.args[0], 1, columns, editor.add(aten.unsqueeze.default, values, 1))
