"""Having Inductor compile each group of operators by itself, so that the plan can treat it as one operator."""

from __future__ import annotations

import hashlib
import operator
import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import Graph, GraphModule, Node
from torch.fx.experimental.symbolic_shapes import free_symbols
from torch.fx.node import map_arg

from . import internals
from .editor import Editor
from .grouping import find_groups, repeat_as_inductor_would
from .joint import Joint, is_view
from .kernel import argument
from .sizes import Sizes, shape_of
from .tensors import Layout

aten = torch.ops.aten


class Fused:
    """A compiled group. Like layers share theirs."""

    repeatable = True

    def __init__(self, module: GraphModule, identity: str) -> None:
        # Ranks on different GPUs must know a group by one name.
        anywhere = re.sub(r"index=\d+", "", identity)
        self.__name__ = self.__qualname__ = f"fused_{hashlib.sha256(anywhere.encode()).hexdigest()[:16]}"
        # An index that is worked out from made-up numbers may be out of bounds.
        self.computes_indices = any(map(_is_whole_arithmetic, module.graph.nodes))
        self._module = module
        self._run: Any = None

    def compile(self) -> None:
        """It takes seconds, and many a group is only ever planned with."""
        if self._run is None:
            with internals.inductor_settings():
                self._run = internals.compile_with_inductor(self._module)

    def __call__(self, *args: Any) -> Sequence[Tensor]:
        results: Sequence[Tensor] = self._run(list(args))
        return results

    def __repr__(self) -> str:
        return self.__name__


def _is_whole_arithmetic(node: Node) -> bool:
    value, kind = node.meta.get("val"), getattr(node.target, "__name__", "").partition(".")[0]
    return isinstance(value, Tensor) and not value.is_floating_point() and kind in ("add", "sub", "rsub", "cumsum")


def prepare(module: GraphModule, forward_outputs: int | None) -> None:
    """What comes before grouping, and is the same however the graph is split."""
    for node in module.graph.nodes:
        # The user's checkpoints would bind the min-cut.
        node.meta.pop("recompute", None)
    internals.remove_needless_copies(module)
    for node in module.graph.find_nodes(op="call_function", target=aten.scatter.value):
        _compare_in_place_of_scatter(module, node)
    module.graph.eliminate_dead_code()
    if forward_outputs is not None:
        repeat_as_inductor_would(module, forward_outputs)


def _compare_in_place_of_scatter(module: GraphModule, node: Node) -> None:
    """A loss's gradient marks one class in each row. Inductor cannot fuse a scatter, and would store all those rows."""
    blank, dim, index, mark = (argument(node, name) for name in ("self", "dim", "index", "value"))
    made = node.meta["val"]
    dim %= max(made.dim(), 1)
    one_each = [1 if place == dim else size for place, size in enumerate(shape_of(made))]
    if blank.target is not aten.full.default or not made.dim() or shape_of(index.meta["val"]) != one_each:
        return
    editor = Editor(module, Sizes({}))
    with editor.before(node, node):
        counting = {"start": 0, "step": 1, "dtype": torch.int64, "device": made.device, "requires_grad": False}
        classes = editor.add(torch.ops.prims.iota.default, made.shape[dim], **counting)
        across = editor.reshape(classes, [-1 if place == dim else 1 for place in range(made.dim())])
        values = (
            editor.add(aten.scalar_tensor.default, value, dtype=made.dtype, device=made.device)
            for value in (mark, argument(blank, "fill_value"))
        )
        node.replace_all_uses_with(editor.add(aten.where.self, editor.add(aten.eq.Tensor, index, across), *values))


def fuse(module: GraphModule, forward_outputs: int | None, compiled: dict[str, Fused]) -> None:
    """Groups that are in `compiled` are taken from there, and others are added."""
    groups = find_groups(module, forward_outputs)
    joint = Joint(module, forward_outputs)
    joint.detach_formulas()
    for group in groups:
        # PyTorch's own kernel for one operator is as fast as a generated one, and needs no compiling.
        if len(group) > 1 or internals.namespace_of(group[0].target) != "aten":
            _replace(joint, group, compiled)
    module.graph.eliminate_dead_code()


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
    # Chunks differ only in the symbol for their rows.
    own = {str(symbol) for symbol in joint.shapes.definitions}
    names = list(dict.fromkeys(name for name in re.findall(r"\w+", identity) if name in own))
    identity = re.sub(r"\w+", lambda word: f"rows{names.index(word[0])}" if word[0] in own else word[0], identity)
    if identity not in compiled:
        compiled[identity] = Fused(module, identity)

    last = group[-1]
    kinds = dict.fromkeys(member.name.rstrip("_0123456789") for member in group)
    with graph.inserting_after(last):
        fused = graph.create_node(
            "call_function", compiled[identity], tuple(inputs), name="_".join(["fused", *kinds][:4])
        )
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
            # Like chunks share a group, so which rows it reads is no part of it.
            if node in inside or (_is_reshaping(node) and not node.meta.get("bounds_chunks")):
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
    for source in (*joint.primals, *joint.module.meta.get("defined", ())):
        if isinstance(value := joint.value(source), torch.SymInt) and symbols & free_symbols(value):
            copy(source)
    graph.erase_node(start)
    return GraphModule({}, graph), inputs


def _described(value: object) -> object:
    return Layout.of(value) if isinstance(value, Tensor) else value
