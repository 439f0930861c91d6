"""Adding operators to a joint graph, each with its tensors without data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import SymInt, Tensor
from torch.fx import Graph, GraphModule, Node
from torch.fx.node import map_aggregate, map_arg

from .internals import LazyGraphModule, faking, schema_of, storage_key, symbolic
from .sizes import Extent, Sizes, shape_of
from .tensors import tensors_in

aten = torch.ops.aten

# What tells the pass, the module and the line that an operator belongs to.
_ORIGIN = ("partitioner_tag", "nn_module_stack", "fwd_nn_module_stack", "stack_trace")


def copy_graph(module: GraphModule) -> GraphModule:
    """Its nodes have the same names. It generates no code unless it is run, which takes long for a large graph."""
    graph = Graph()
    copies: dict[Node, Node] = {}
    for node in module.graph.nodes:
        copies[node] = graph.node_copy(node, copies.__getitem__)
    return LazyGraphModule(module, graph)


def fake_mode_of(module: GraphModule) -> Any:
    fakes: Iterator[Any] = (t for node in module.graph.nodes for _, t in tensors_in(node.meta.get("val")))
    return next(fakes).fake_mode


def stated(*_: object) -> None:
    """The target of a node whose value is a formula, and which thus never runs."""


class Editor:
    def __init__(self, module: GraphModule, sizes: Sizes) -> None:
        self.graph, self._sizes = module.graph, sizes
        self.mode = fake_mode_of(module)
        self.start = max(self.graph.find_nodes(op="placeholder"))
        self._numbers: dict[str, Node] = {}
        self._meta: dict[str, Any] = {}

    @contextmanager
    def before(self, place: Node, origin: Node, **meta: Any) -> Iterator[None]:
        """What is added in here counts as a part of `origin`."""
        outer, self._meta = self._meta, {key: origin.meta[key] for key in _ORIGIN if key in origin.meta} | meta
        try:
            with self.graph.inserting_before(place), faking(self.mode):
                yield
        finally:
            self._meta = outer

    def add(self, target: Any, *args: Any, **kwargs: Any) -> Node:
        given, named = map_arg((args, kwargs), lambda node: node.meta["val"])
        return self.add_known(target(*given, **named), target, *args, **kwargs)

    def add_known(self, value: Any, target: Any, /, *args: Any, **kwargs: Any) -> Node:
        """For a value that tracing would not get right, or would take long over."""
        args, kwargs = map_aggregate(
            (args, kwargs), lambda leaf: self.number(leaf) if isinstance(leaf, SymInt) else leaf
        )
        node = self.graph.create_node("call_function", target, args, kwargs, name=target.__name__.partition(".")[0])
        node.meta = self._meta | {"val": value}
        return node

    def add_like(self, node: Node, **changed: Any) -> Node:
        """The node's operator, with other values for the arguments of these names."""
        return self.add_changed(node.target, node.args, node.kwargs, changed)

    def add_changed(self, target: Any, args: Sequence[Any], kwargs: Any, changed: dict[str, Any]) -> Node:
        names = [declared.name for declared in schema_of(target).arguments]
        given = [changed.get(name, value) for name, value in zip(names, args, strict=False)]
        return self.add(target, *given, **kwargs | {n: changed[n] for n in names[len(given) :] if n in changed})

    def number(self, value: SymInt) -> Node:
        if str(value) not in self._numbers:
            with self.graph.inserting_after(self.start):
                node = self._numbers[str(value)] = self.graph.call_function(stated)
            node.meta["val"] = value
        return self._numbers[str(value)]

    def as_number(self, size: Extent) -> Any:
        return size if isinstance(size, int) else symbolic(self.mode, size)

    def cast(self, node: Node, dtype: torch.dtype) -> Node:
        return node if node.meta["val"].dtype == dtype else self.add(aten._to_copy.default, node, dtype=dtype)

    def contiguous(self, node: Node) -> Node:
        dense = node.meta["val"].is_contiguous()
        return node if dense else self.add(aten.clone.default, node, memory_format=torch.contiguous_format)

    def reshape(self, node: Node, shape: Sequence[Any]) -> Node:
        """A view if the strides allow one."""
        value = node.meta["val"]
        reshaped = value.reshape(shape)
        is_view = storage_key(reshaped) == storage_key(value)
        return self.add_known(reshaped, aten.view.default, node if is_view else self.contiguous(node), list(shape))

    def memory_order(self, tensor: Tensor) -> list[int]:
        """Its dimensions, from the outermost. Those of one element stay where they are."""
        moving = [dim for dim, size in enumerate(shape_of(tensor)) if size != 1]
        ranked = iter(sorted(moving, key=lambda dim: -self._sizes.of(tensor.stride(dim))))
        return [next(ranked) if dim in moving else dim for dim in range(tensor.dim())]

    def permute(self, node: Node, order: Sequence[int]) -> Node:
        return node if list(order) == sorted(order) else self.add(aten.permute.default, node, list(order))

    def unpermute(self, node: Node, order: Sequence[int]) -> Node:
        return self.permute(node, sorted(range(len(order)), key=order.__getitem__))

    def laid_out_as(self, node: Node, like: Tensor) -> Node:
        """Views further on rely on the strides that were traced."""
        order = self.memory_order(like)
        return self.unpermute(self.contiguous(self.permute(self.cast(node, like.dtype), order)), order)
