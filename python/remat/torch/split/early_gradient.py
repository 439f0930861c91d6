"""Deriving a loss's region within the forward pass, as fused losses do, so that no chunk is kept or made twice.

A gradient is linear in the loss's own, which is not yet known. So it is made for 1, and scaled in the backward pass.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.fx import Node

from ..editor import Editor
from ..joint import Joint, is_view
from ..kernel import argument, is_random, is_repeatable
from .regions import Region, maker_of, tensors_of
from .rows import PRODUCTS, kind_of

aten = torch.ops.aten

# Linear in these arguments together, so each must follow from the tangent or be zero.
_SUMMANDS = {
    **dict.fromkeys(("add", "sub", "where"), ("self", "other")),
    **dict.fromkeys(("scatter", "scatter_add", "slice_scatter", "select_scatter"), ("self", "src", "value")),
    **dict.fromkeys(("masked_fill", "constant_pad_nd"), ("self", "value")),
    "cat": ("tensors",),
}
_LINEAR_IN_FIRST = {"_to_copy", "convert_element_type", "clone", "neg", "sum", "div"}
_LINEAR_IN_EITHER = {"mul", "mm", "bmm"}


def derivable_early(joint: Joint, region: Region) -> list[Node] | None:
    """The region's backward pass with what leads to it, from a scalar tangent, if all that can run with its forward."""
    found: set[Node] = set()
    waiting = [node for node in region.cuts if node in joint.late]
    while waiting:
        node = waiting.pop()
        if node in joint.late and node not in found:
            if node not in region.cuts and kind_of(node) in PRODUCTS:
                return None
            found.add(node)
            waiting += (*node.all_input_nodes, *tensors_of(node))
    nodes = sorted(found)
    tangents = [node for node in nodes if node.op == "placeholder"]
    if len(tangents) != 1 or tangents[0].meta["val"].dim() or any(map(_stands_in_the_way, nodes)):
        return None
    scaled = _dependents(tangents[0], nodes)
    linear = all(_is_linear(node, scaled) for node in scaled if node is not tangents[0])
    return nodes if linear and not _waits_for_all_rows(joint, region, found) else None


def _stands_in_the_way(node: Node) -> bool:
    """In fp16, a gradient that a scaler has not yet scaled may underflow."""
    value = node.meta.get("val")
    if isinstance(value, Tensor) and (value.dtype == torch.float16 or value.is_complex()):
        return True
    return node.op == "call_function" and (is_random(node) or not is_repeatable(maker_of(node)[0]))


def _dependents(tangent: Node, nodes: list[Node]) -> set[Node]:
    found = {tangent}
    for node in nodes:
        if not found.isdisjoint(node.all_input_nodes):
            found.add(node)
    return found


def _is_linear(node: Node, scaled: set[Node]) -> bool:
    kind = kind_of(node)
    if maker_of(node)[0] is not node or kind == "zeros_like":
        return True
    carrying = [source for source in node.all_input_nodes if source in scaled]
    if not all(t.meta["val"].is_floating_point() for t in tensors_of(node)) or argument(node, "rounding_mode"):
        return False
    if kind in _SUMMANDS:
        given = [argument(node, name) for name in _SUMMANDS[kind]]
        summands = [s for value in given for s in (value if isinstance(value, list) else [value]) if s is not None]
        return all(s in scaled or _is_zero(s) for s in summands) and not argument(node, "reduce")
    if len(carrying) != 1 or node.args.count(carrying[0]) != 1:
        return False
    derives = kind.endswith(("_backward", "_backward_data"))
    in_first = derives or is_view(node.target) or kind in _LINEAR_IN_FIRST
    return kind in _LINEAR_IN_EITHER or (in_first and node.args[0] is carrying[0])


def _is_zero(value: Any) -> bool:
    if not isinstance(value, Node):
        return bool(value == 0)
    kind = kind_of(value)
    if kind in ("full", "full_like", "scalar_tensor"):
        return _is_zero(argument(value, "s" if kind == "scalar_tensor" else "fill_value"))
    return kind in ("zeros", "zeros_like", "new_zeros") or (is_view(value.target) and _is_zero(value.args[0]))


def _waits_for_all_rows(joint: Joint, region: Region, backward: set[Node]) -> bool:
    """As a preference loss does, whose gradient follows from sums over whole sequences."""
    after: set[Node] = set()
    for node in joint.module.graph.nodes:
        if node in joint.late and node not in backward:
            continue
        inside = (source for source in node.all_input_nodes if maker_of(source)[0] in region.cuts)
        if not after.isdisjoint(node.all_input_nodes) or not all(region.reads_in_step(node, s) for s in inside):
            if node in region.cuts and node in backward:
                return True
            after.add(node)
    return False


def derive_early(editor: Editor, nodes: list[Node], late: set[Node], regions: Iterable[Region]) -> None:
    """Moves the nodes that `derivable_early` gave to the end of the forward pass, and takes them out of `late`."""
    tangent, *moved = nodes
    inside, scaled = set(nodes), _dependents(tangent, nodes)
    late.difference_update(moved)
    start = min((node for node in late if node.op != "placeholder"), default=editor.graph.output_node())
    with editor.before(start, tangent, partitioner_tag="is_forward"):
        like = tangent.meta["val"]
        one = editor.add(aten.full.default, [], 1, dtype=like.dtype, device=like.device)
    for node in moved:
        node.replace_input_with(tangent, one)
        node.meta["partitioner_tag"] = "is_forward"
        start.prepend(node)
    cuts = {node: cut for region in regions for node, cut in region.cuts.items()}
    for node in moved:
        outside = [user for user in node.users if user not in inside]
        if node in scaled and outside:
            with editor.before(min(outside), node, partitioner_tag="is_backward", overwrites=True):
                product = editor.add(aten.mul.Tensor, node, tangent)
            late.add(product)
            for user in outside:
                user.replace_input_with(node, product)
                if user in cuts and node in cuts[user].operands:
                    cuts[user].operands[product] = cuts[user].operands.pop(node)
