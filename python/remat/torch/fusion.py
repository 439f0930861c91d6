"""Groups of operators that Inductor compiles together. The plan then treats each as one operator."""

from __future__ import annotations

import hashlib
import operator
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import Graph, GraphModule, Node
from torch.fx.experimental.symbolic_shapes import free_symbols
from torch.fx.node import map_arg

from . import internals
from .joint import Joint, is_view
from .kernel import is_random
from .piece import is_repeatable
from .shapes import SYMBOLIC
from .tensors import Layout

aten = torch.ops.aten

# Inductor leaves these to libraries, and so gains nothing on them.
_LIBRARY_CALLS = {aten.mm, aten.addmm, aten.bmm, aten.baddbmm, aten.convolution, aten.convolution_backward}
# A group holds all its inputs until it runs, so it waits for no more than this many other operators.
_PATIENCE = 8


class Fused:
    """A compiled group. Like layers share theirs."""

    repeatable = True

    def __init__(self, module: GraphModule, identity: str) -> None:
        self.__name__ = self.__qualname__ = f"fused_{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
        self._run = internals.compile_with_inductor(module)

    def __call__(self, *args: Any) -> Sequence[Tensor]:
        return self._run(list(args))

    def __repr__(self) -> str:
        return self.__name__


def decompositions() -> dict[Any, Callable[..., Any]]:
    return internals.inductor_decompositions()


def fuse(module: GraphModule, forward_outputs: int | None) -> None:
    for node in module.graph.nodes:
        # The user's checkpoints would bind the min-cut.
        node.meta.pop("recompute", None)
    internals.remove_needless_copies(module)
    module.graph.eliminate_dead_code()
    if forward_outputs is not None:
        _repeat_in_backward(module, forward_outputs)
    joint = Joint(module, forward_outputs)
    for node in module.graph.nodes:
        # A size follows from the inputs, and is no reason to keep the tensor that it was read from.
        if joint.is_formula(node):
            node.args = ()
    compiled: dict[str, Fused] = {}
    for group in [*_groups(joint, joint.forward), *_groups(joint, joint.backward)]:
        _replace(joint, group, compiled)
    module.graph.eliminate_dead_code()


def _is_fusible(joint: Joint, node: Node) -> bool:
    if getattr(node.target, "overloadpacket", None) in _LIBRARY_CALLS or is_random(node) or not is_repeatable(node):
        return False
    numbers = (source for source in node.all_input_nodes if isinstance(joint.value(source), SYMBOLIC))
    known = all(isinstance(joint.value(number), torch.SymInt) and joint.is_formula(number) for number in numbers)
    return known and internals.inductor_generates(node.target)


def _repeat_in_backward(module: GraphModule, forward_outputs: int) -> None:
    """Gives the backward pass its own copy of what is cheaper to compute within a fused kernel than to store."""
    repeated = internals.recomputed_by_min_cut(module, forward_outputs)
    joint = Joint(module, forward_outputs)
    copies: dict[Node, Node] = {}

    def copy_for(reader: Node, node: Node) -> Node:
        if node in joint.late or node.name not in repeated or joint.is_formula(node):
            return node
        maker = joint.places[node].node if node in joint.places else None
        if maker and not _is_fusible(joint, maker):
            return node
        if node not in copies:
            sources = {source: copy_for(reader, source) for source in node.all_input_nodes}
            with module.graph.inserting_before(reader):
                copies[node] = module.graph.node_copy(node, sources.__getitem__)
            copies[node].meta["partitioner_tag"] = "is_backward"
        return copies[node]

    for reader in [node for node in module.graph.nodes if node in joint.late and node.op == "call_function"]:
        for source in reader.all_input_nodes:
            reader.replace_input_with(source, copy_for(reader, source))
    module.graph.eliminate_dead_code()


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
        if _is_fusible(joint, node):
            members = sorted((member for last in joinable for member in group_of[last]), key=places.__getitem__)
            group_of |= dict.fromkeys([*members, node], [*members, node])
            open_since[node] = unfused
        else:
            unfused += 1
    return list({group[-1]: group for group in group_of.values()}.values())


def _is_reshaping(node: Node) -> bool:
    """A view, or one of several."""
    if node.target is operator.getitem:
        return _is_reshaping(node.all_input_nodes[0])
    return is_view(node.target)


def _replace(joint: Joint, group: Sequence[Node], compiled: dict[str, Fused]) -> None:
    members, graph = set(group), joint.module.graph
    # The members' results, and their views.
    derived: list[Node] = []

    def is_read_outside(node: Node) -> bool:
        views = [user for user in node.users if _is_reshaping(user) and user not in members]
        derived.extend(views)
        outside = [is_read_outside(view) for view in views]
        return any(outside) or any(user not in members and user not in views for user in node.users)

    results = [r for member in group for r in ([member] if torch.is_tensor(joint.value(member)) else member.users)]
    outputs = [result for result in results if is_read_outside(result)]
    module, inputs = _extracted(joint, {*group, *results}, outputs)
    identity = module.code + repr([_described(joint.value(source)) for source in inputs])
    if identity not in compiled:
        compiled[identity] = Fused(module, identity)

    last = group[-1]
    kinds = dict.fromkeys(member.name.rstrip("_0123456789") for member in group)
    with graph.inserting_after(last):
        fused = graph.create_node("call_function", compiled[identity], tuple(inputs), name="_".join(["fused", *kinds][:4]))
    fused.meta = {**last.meta, "val": [joint.value(output) for output in outputs]}
    for member in group:
        member.args, member.kwargs = (), {}
    end = fused
    for index, output in enumerate(outputs):
        with graph.inserting_after(end):
            end = graph.call_function(operator.getitem, (fused, index))
        end.meta["val"] = output.meta["val"]
        output.replace_all_uses_with(end)
    for view in sorted(view for view in set(derived) if view < fused):
        end.append(view)
        end = view


def _extracted(joint: Joint, inside: set[Node], outputs: Sequence[Node]) -> tuple[GraphModule, list[Node]]:
    """A graph that makes the outputs, and what it reads. Its names are the same for like groups."""
    graph = Graph()
    copies: dict[Node, Node] = {}
    inputs: list[Node] = []
    start = graph.call_function(torch.empty)

    def copy(node: Node) -> Node:
        if node not in copies:
            if node in inside or _is_reshaping(node):
                args, kwargs = map_arg((node.args, node.kwargs), copy)
                copies[node] = graph.call_function(node.target, args, kwargs)  # type: ignore[arg-type]
            else:
                with graph.inserting_before(start):
                    copies[node] = graph.placeholder(f"input_{len(inputs)}")
                inputs.append(node)
            copies[node].meta["val"] = node.meta["val"]
        return copies[node]

    graph.output(tuple(map(copy, outputs)))
    # Inductor takes the value of each symbol from an input of its own.
    symbols = free_symbols([node.meta["val"] for node in copies])
    for primal in joint.primals:
        if isinstance(value := joint.value(primal), torch.SymInt) and symbols & free_symbols(value):
            copy(primal)
    graph.erase_node(start)
    return GraphModule({}, graph), inputs


def _described(value: object) -> object:
    return Layout.of(value) if isinstance(value, Tensor) else value
