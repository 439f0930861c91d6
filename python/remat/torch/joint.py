"""What the nodes of a joint forward and backward graph mean for memory and for order."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.fx import GraphModule, Node

from .internals import GradAOTOutput, InputMutationAOTOutput, OpOverload, schema_of
from .shapes import SYMBOLIC, Shapes
from .tensors import Path, tensors_in

aten = torch.ops.aten

# Their schemas hide that they share their input's storage.
_UNDECLARED_VIEWS = {
    aten._unsafe_view.default,
    aten.unsafe_split.Tensor,
    aten.unsafe_split_with_sizes.default,
}


class Result(NamedTuple):
    """A tensor with storage of its own: a tangent, or what lies at `path` in an operator's value."""

    node: Node
    path: Path = ()


def results_of(node: Node) -> dict[Result, Tensor]:
    return {Result(node, path): tensor for path, tensor in tensors_in(node.meta.get("val"))}


def is_view(target: object) -> bool:
    return isinstance(target, OpOverload) and (target.is_view or target in _UNDECLARED_VIEWS)


def _updates_input(node: Node) -> bool:
    mutates = isinstance(node.target, OpOverload) and schema_of(node.target).is_mutable
    return mutates and isinstance(node.args[0], Node) and node.args[0].op == "placeholder"


def _tagged_backward(node: Node) -> bool:
    return node.meta.get("partitioner_tag") in ("is_backward", "must_be_in_backward")


class Joint:
    """AOTAutograd's graph, sorted into operators, views and updates of inputs.

    Views, `getitem` and numbers are no operators: they are made again from the latest run of their base.
    """

    def __init__(self, module: GraphModule, forward_outputs: int | None) -> None:
        """Without a count of `forward_outputs`, the graph has no backward pass."""
        self.module = module
        self.forward_outputs = forward_outputs
        self.training = forward_outputs is not None
        inputs = module.graph.find_nodes(op="placeholder")
        self.primals: list[Node] = [node for node in inputs if "tangents" not in node.name]
        self.tangents: list[Node] = [node for node in inputs if "tangents" in node.name]
        self.shapes = Shapes(self.primals, module.meta.get("definitions", {}))
        self.forward: list[Node] = []
        self.backward: list[Node] = []
        # Writes to inputs, such as batch norm's statistics. They wait for the end of their pass.
        self.forward_updates: list[Node] = []
        self.backward_updates: list[Node] = []
        # For an operator, and for each `getitem` that leads from it: the place in the operator's value.
        self.places: dict[Node, Result] = {}
        self._storage: dict[Node, tuple[Result, ...]] = {}
        self._shown: dict[Node, tuple[Node, ...]] = {}
        self.late: set[Node] = set()
        for node in module.graph.nodes:
            self._sort(node)

        returned = module.graph.output_node().args[0]
        assert isinstance(returned, list | tuple)
        count = len(returned) if forward_outputs is None else forward_outputs
        self.outputs: list[Any] = list(returned[:count])
        self.gradients: list[Any] = list(returned[count:])
        # The input that each gradient belongs to, by the gradient's position.
        self.differentiated: dict[int, Node] = {}
        primals = {primal.meta.get("desc"): primal for primal in self.primals}
        meanings = module.graph.output_node().meta.get("desc", [])
        for position, described in enumerate(meanings[count:]):
            if isinstance(described, GradAOTOutput) and isinstance(self.gradients[position], Node):
                self.differentiated[position] = primals[described.grad_of]
        # The inputs that the forward pass writes to. AOTAutograd makes some of the writes itself, afterwards.
        self.updated = {update.all_input_nodes[0] for update in self.forward_updates}
        self.updated |= {primals[m.mutated_input] for m in meanings if isinstance(m, InputMutationAOTOutput)}

    def _sort(self, node: Node) -> None:
        inputs = node.all_input_nodes
        self._storage[node] = ()
        if self.is_formula(node):
            return
        if (self.training and _tagged_backward(node)) or not self.late.isdisjoint(inputs):
            self.late.add(node)
        if node.op == "placeholder" and node in self.tangents:
            self.late.add(node)
            self._place(node, Result(node))
        elif node.op == "placeholder":
            self._shown[node] = (node,)
        elif node.op != "call_function":
            return
        elif node.target is operator.getitem and inputs[0] in self.places:
            parent, index = self.places[inputs[0]], node.args[1]
            assert isinstance(index, int)
            self._place(node, Result(parent.node, (*parent.path, index)))
        elif node.target is operator.getitem or is_view(node.target) or isinstance(node.meta.get("val"), SYMBOLIC):
            self._storage[node] = self.storage(inputs)
            self._shown[node] = self.primals_shown(inputs)
        elif _updates_input(node):
            (self.backward_updates if node in self.late else self.forward_updates).append(node)
        else:
            (self.backward if node in self.late else self.forward).append(node)
            self._place(node, Result(node))

    def _place(self, node: Node, place: Result) -> None:
        self.places[node] = place
        depth = len(place.path)
        self._storage[node] = tuple(r for r in results_of(place.node) if r.path[:depth] == place.path)

    def is_formula(self, node: Node) -> bool:
        """Whether the node is a number that follows from the inputs' shapes, and so needs no tensor."""
        value = node.meta.get("val")
        return isinstance(value, SYMBOLIC | int) and node.op != "output" and self.shapes.knows(value)

    def detach_formulas(self) -> None:
        """A size follows from the inputs, and is no reason to keep the tensor that it was read from."""
        for node in self.module.graph.nodes:
            if self.is_formula(node):
                node.args = ()

    def storage(self, values: Iterable[object]) -> tuple[Result, ...]:
        """The distinct results whose bytes these nodes show. Inputs and constants have none."""
        nodes = (value for value in values if isinstance(value, Node))
        return tuple(dict.fromkeys(result for node in nodes for result in self._storage[node]))

    def primals_shown(self, values: Iterable[object]) -> tuple[Node, ...]:
        """The distinct inputs of the graph that these nodes are, or are views of."""
        nodes = (value for value in values if isinstance(value, Node))
        return tuple(dict.fromkeys(primal for node in nodes for primal in self._shown.get(node, ())))

    def saved(self) -> list[Tensor]:
        """What the forward pass makes and the backward pass reads."""
        read = self.storage(sources_of(self.backward))
        return [results_of(result.node)[result] for result in read if result.node not in self.late]

    def value(self, node: Node) -> Any:
        """A node's tensors without their data, or its constant."""
        return operator.attrgetter(str(node.target))(self.module) if node.op == "get_attr" else node.meta.get("val")


def sources_of(nodes: Iterable[Node]) -> list[Node]:
    return [source for node in nodes for source in node.all_input_nodes]
