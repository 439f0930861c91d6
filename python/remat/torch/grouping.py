"""Which operators of a joint graph to fuse."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import torch
from torch.fx import GraphModule, Node
from torch.fx.experimental.symbolic_shapes import statically_known_true

from . import internals
from .joint import Joint, Result, results_of
from .kernel import is_random, is_repeatable
from .shapes import SYMBOLIC

_NEVER_FUSED = {
    # Inductor leaves these to libraries.
    *(f"aten.{name}" for name in ("mm", "addmm", "bmm", "baddbmm", "convolution", "convolution_backward")),
    # Made-up offsets would point into the padding, so that the group could not be measured.
    "prims._low_memory_max_pool_offsets_to_indices",
}
# A group holds all its inputs until it runs, so it waits for no more than this many other operators.
_PATIENCE = 8
# A weight's gradient waits for no more than this many operators, fused or not.
_REACH = 48


def find_groups(module: GraphModule, forward_outputs: int | None) -> list[list[Node]]:
    joint = Joint(module, forward_outputs)
    backward = _groups(joint, joint.backward)
    _repeat_for_weight_gradients(joint, backward)
    return [*_groups(joint, joint.forward), *backward]


def _is_fusible(joint: Joint, node: Node) -> bool:
    if str(getattr(node.target, "overloadpacket", "")) in _NEVER_FUSED or is_random(node) or not is_repeatable(node):
        return False
    # A group would give up the storage that these save, or hold every chunk at once.
    if node.meta.get("overwrites") or node.meta.get("joins_chunks"):
        return False
    numbers = (source for source in node.all_input_nodes if isinstance(joint.value(source), SYMBOLIC))
    known = all(isinstance(joint.value(number), torch.SymInt) and joint.is_formula(number) for number in numbers)
    return known and internals.inductor_generates(node.target)


def _copy_before(place: Node, node: Node, is_copied: Callable[[Node], bool], copies: dict[Node, Node]) -> Node:
    """What stands for a node in the backward pass, with as much of its ancestry copied as `is_copied` says."""
    if node not in copies and is_copied(node):
        sources = {source: _copy_before(place, source, is_copied, copies) for source in node.all_input_nodes}
        with node.graph.inserting_before(place):
            copies[node] = node.graph.node_copy(node, sources.__getitem__)
        copies[node].meta["partitioner_tag"] = "is_backward"
    return copies.get(node, node)


def repeat_as_inductor_would(module: GraphModule, forward_outputs: int) -> None:
    """Gives the backward pass its own copy of what is cheaper to compute in a fused kernel than to store."""
    repeated = internals.recomputed_by_min_cut(module, forward_outputs)
    joint = Joint(module, forward_outputs)
    copies: dict[Node, Node] = {}

    def is_copied(node: Node) -> bool:
        if node in joint.late or node.name not in repeated or joint.is_formula(node):
            return False
        return node not in joint.places or _is_fusible(joint, joint.places[node].node)

    for reader in [node for node in module.graph.nodes if node in joint.late and node.op == "call_function"]:
        for source in reader.all_input_nodes:
            reader.replace_input_with(source, _copy_before(reader, source, is_copied, copies))
    module.graph.eliminate_dead_code()


def _repeat_for_weight_gradients(joint: Joint, groups: Sequence[list[Node]]) -> None:
    """A weight's gradient needs its layer's input, such as an activation's output, and can wait.

    The group that derives the activation reads all that this input follows from. For one more write it makes the
    input again, which then need not be stored.
    """
    readers: dict[Result, list[Node]] = {}
    for node in joint.backward:
        for result in joint.storage(node.all_input_nodes):
            readers.setdefault(result, []).append(node)
    places = {node: place for place, node in enumerate(joint.backward)}
    ends = [(group[-1], group, set(joint.storage(s for m in group for s in m.all_input_nodes))) for group in groups]
    for result, products in readers.items():
        can_wait = all(not _is_fusible(joint, p) and readers.keys().isdisjoint(results_of(p)) for p in products)
        if result.node in joint.late or not can_wait or not all(map(is_repeatable, products)):
            continue
        for last, group, read in ends:
            is_near = 0 < places[last] - places[products[0]] < _REACH and _in_one_chunk(last, result.node)
            if is_near and _follows_from(joint, result, read):
                _move_into(joint, group, read, products, result)
                break


def _follows_from(joint: Joint, result: Result, read: set[Result], depth: int = _PATIENCE) -> bool:
    """Whether a few fusible operators, none of them a reduction, make a result from those that are read."""
    node = result.node
    if result in read:
        return True
    if depth == 0 or result.path or not _is_fusible(joint, node) or not joint.storage(node.all_input_nodes):
        return False
    sizes = (joint.value(s).numel() for s in node.all_input_nodes if torch.is_tensor(joint.value(s)))
    if any(not statically_known_true(size <= joint.value(node).numel()) for size in sizes):
        return False
    return all(
        source in read or (_in_one_chunk(node, source.node) and _follows_from(joint, source, read, depth - 1))
        for source in joint.storage(node.all_input_nodes)
    )


def _in_one_chunk(first: Node, second: Node) -> bool:
    """Or both in none."""
    return bool(first.meta.get("chunk") == second.meta.get("chunk"))


def _move_into(joint: Joint, group: list[Node], read: set[Result], products: Sequence[Node], result: Result) -> None:
    last = end = group[-1]
    copies: dict[Node, Node] = {}

    def is_copied(node: Node) -> bool:
        return not read.issuperset(joint.storage([node]))

    def delay(node: Node) -> None:
        nonlocal end
        if node.op != "output" and node < end:
            end.append(node)
            end = node
            for user in list(node.users):
                delay(user)

    for product in products:
        for source in product.all_input_nodes:
            if result in joint.storage([source]):
                product.replace_input_with(source, _copy_before(last, source, is_copied, copies))
        delay(product)
    group[-1:-1] = (copy for node, copy in copies.items() if node in joint.places)


def _groups(joint: Joint, nodes: Sequence[Node]) -> list[list[Node]]:
    """An operator joins each group that it reads from, for as long as nothing outside has read from that group."""
    group_of: dict[Node, list[Node]] = {}
    places = {node: place for place, node in enumerate(nodes)}
    # For the last member of each open group, how many operators that are not fused came before it.
    open_since: dict[Node, int] = {}
    unfused = 0
    for node in nodes:
        makers = (result.node for result in joint.storage(node.all_input_nodes))
        read = dict.fromkeys(group_of[maker][-1] for maker in makers if maker in group_of)
        joinable = [last for last in read if unfused - open_since.pop(last, -_PATIENCE) < _PATIENCE]
        joinable = [last for last in joinable if _in_one_chunk(last, node)]
        if _is_fusible(joint, node):
            members = sorted((member for last in joinable for member in group_of[last]), key=places.__getitem__)
            members.append(node)
            group_of |= dict.fromkeys(members, members)
            open_since[node] = unfused
        else:
            unfused += 1
    return list({group[-1]: group for group in group_of.values()}.values())
