"""What the nodes of a joint forward and backward graph mean for memory and for order."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch._functorch._aot_autograd.descriptors import GradAOTOutput, InputMutationAOTOutput
from torch._ops import OpOverload
from torch.fx import GraphModule, Node

aten = torch.ops.aten

Path = tuple[int, ...]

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


def tensors_in(value: object, path: Path = ()) -> Iterator[tuple[Path, Tensor]]:
    if isinstance(value, Tensor):
        yield path, value
    elif isinstance(value, list | tuple):
        for index, member in enumerate(value):
            yield from tensors_in(member, (*path, index))


def results_of(node: Node) -> dict[Result, Tensor]:
    return {Result(node, path): tensor for path, tensor in tensors_in(node.meta.get("val"))}


def argument(node: Node, name: str) -> Any:
    """What an operator's call gives for this name, or else the default. None if it has no such argument."""
    if isinstance(node.target, OpOverload):
        for position, declared in enumerate(node.target._schema.arguments):
            if declared.name == name:
                given = position < len(node.args)
                return node.args[position] if given else node.kwargs.get(name, declared.default_value)
    return None


def is_random(node: Node) -> bool:
    seeded = isinstance(node.target, OpOverload) and torch.Tag.nondeterministic_seeded in node.target.tags
    return seeded and argument(node, "dropout_p") != 0


def has_effects(node: Node) -> bool:
    """Whether a run does more than make results, so that even measuring it would show."""
    if isinstance(node.target, OpOverload):
        return node.target._schema.is_mutable or "c10d" in node.target.namespace or not results_of(node)
    return node.target is torch.ops.higher_order.with_effects


def is_repeatable(node: Node) -> bool:
    """Only PyTorch's own operators declare reliably whether they draw random numbers or keep state."""
    own = isinstance(node.target, OpOverload) and node.target.namespace in ("aten", "prims")
    return own and not has_effects(node) and argument(node, "generator") is None


def _is_view(node: Node) -> bool:
    return isinstance(node.target, OpOverload) and (node.target.is_view or node.target in _UNDECLARED_VIEWS)


def _updates_input(node: Node) -> bool:
    mutates = isinstance(node.target, OpOverload) and node.target._schema.is_mutable
    return mutates and isinstance(node.args[0], Node) and node.args[0].op == "placeholder"


def _tagged_backward(node: Node) -> bool:
    return node.meta.get("partitioner_tag") in ("is_backward", "must_be_in_backward")


class Joint:
    """AOTAutograd's graph, sorted into operators, views and updates of inputs.

    Views and `getitem` are no operators: they are made again from the latest run of their base.
    """

    def __init__(self, module: GraphModule, forward_outputs: int | None) -> None:
        """Without a count of `forward_outputs`, the graph has no backward pass."""
        self.module = module
        self.training = forward_outputs is not None
        self.primals: list[Node] = []
        self.tangents: list[Node] = []
        self.forward: list[Node] = []
        self.backward: list[Node] = []
        # Writes to inputs, such as batch norm's statistics. They wait for the end of their pass.
        self.forward_updates: list[Node] = []
        self.backward_updates: list[Node] = []
        # For an operator, and for each `getitem` that leads from it: the place in the operator's value.
        self.places: dict[Node, Result] = {}
        self._storage: dict[Node, tuple[Result, ...]] = {}
        self._shown: dict[Node, tuple[Node, ...]] = {}
        self._late: set[Node] = set()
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
        if (self.training and _tagged_backward(node)) or not self._late.isdisjoint(inputs):
            self._late.add(node)
        self._storage[node] = ()
        if node.op == "placeholder" and "tangents" in node.name:
            self.tangents.append(node)
            self._late.add(node)
            self._place(node, Result(node))
        elif node.op == "placeholder":
            self.primals.append(node)
            self._shown[node] = (node,)
        elif node.op != "call_function":
            return
        elif node.target is operator.getitem and inputs[0] in self.places:
            parent, index = self.places[inputs[0]], node.args[1]
            assert isinstance(index, int)
            self._place(node, Result(parent.node, (*parent.path, index)))
        elif node.target is operator.getitem or _is_view(node):
            self._storage[node] = self.storage(inputs)
            self._shown[node] = self.primals_read(node)
        elif _updates_input(node):
            (self.backward_updates if node in self._late else self.forward_updates).append(node)
        else:
            (self.backward if node in self._late else self.forward).append(node)
            self._place(node, Result(node))

    def _place(self, node: Node, place: Result) -> None:
        self.places[node] = place
        depth = len(place.path)
        self._storage[node] = tuple(r for r in results_of(place.node) if r.path[:depth] == place.path)

    def storage(self, values: Iterable[object]) -> tuple[Result, ...]:
        """The distinct results whose bytes these nodes show. Inputs and constants have none."""
        nodes = (value for value in values if isinstance(value, Node))
        return tuple(dict.fromkeys(result for node in nodes for result in self._storage[node]))

    def reads(self, *nodes: Node) -> tuple[Result, ...]:
        return self.storage(source for node in nodes for source in node.all_input_nodes)

    def primals_read(self, node: Node) -> tuple[Node, ...]:
        """The distinct inputs of the step that a node reads, itself or through views."""
        return tuple(dict.fromkeys(primal for source in node.all_input_nodes for primal in self._shown.get(source, ())))

    def constant(self, node: Node) -> Any:
        return operator.attrgetter(str(node.target))(self.module)

    def value(self, node: Node) -> Any:
        """A node's tensors without their data, or its constant."""
        return self.constant(node) if node.op == "get_attr" else node.meta.get("val")
