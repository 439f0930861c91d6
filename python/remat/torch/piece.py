"""One of Dynamo's graphs, with all that is known of it before its shapes are."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

from torch import Tensor
from torch.fx import Node

from .facts import Operators
from .internals import ForwardTokenAOTOutput, PlainAOTInput, SubclassGetAttrAOTOutput
from .joint import Joint, Result, results_of, sources_of
from .shapes import Numbers
from .tensors import Layout, tensors_in

# A task is an operator, or the position of a gradient to hand to the autograd engine.
Task = Node | int


class Piece:
    def __init__(self, joint: Joint, saved_unfused: Iterable[Tensor], handovers: Sequence[int] = ()) -> None:
        """The gradients leave in the order of `handovers`, if that is given. Raises UnplannableError."""
        self.joint = joint
        shapes = joint.shapes
        self.operators = Operators(joint)
        self.kernels, self.facts = self.operators.kernels, self.operators.facts
        self.scratch_jumps = any(kernel.scratch_jumps for kernel, _ in self.kernels)
        boundary = [*joint.tangents, *joint.updated, *joint.differentiated.values()]
        boundary += (joint.gradients[position] for position in joint.differentiated)
        self.returned = joint.storage(joint.outputs)
        self.layouts: dict[Node | Result, Layout] = {node: shapes.layout(joint.value(node)) for node in boundary}
        self.layouts |= {result: shapes.layout(results_of(result.node)[result]) for result in self.returned}
        self._saved = [[shapes.layout(tensor) for tensor in saved] for saved in (saved_unfused, joint.saved())]
        self.formulas = {n: shapes.formula(joint.value(n)) for n in joint.module.graph.nodes if joint.is_formula(n)}
        attributes = joint.module.graph.find_nodes(op="get_attr")
        self.constants = [tensor for node in attributes for _, tensor in tensors_in(joint.value(node))]

        ordered = [node for node in joint.forward if self.facts[node].random or not self.facts[node].repeatable]
        ends = joint.storage([*joint.outputs, *sources_of(joint.forward_updates)])
        needed = self._ancestors([*ordered, *(result.node for result in ends)])
        # A lean forward pass saves only the anchors: what the backward pass needs and cannot compute again.
        self.lean_forward = tuple(node for node in joint.forward if node in needed)
        wanted = [*joint.gradients, *sources_of(joint.backward + joint.backward_updates)]
        repeated = self._ancestors((result.node for result in joint.storage(wanted)), past_once=False)
        self.repeated = tuple(node for node in joint.forward if node in repeated)
        wanted += sources_of(self.repeated)
        self.anchor_primals = joint.primals_shown(wanted)
        self.anchors = tuple(r for r in joint.storage(wanted) if r.node not in repeated and r.node not in joint.late)

        # What must be over before each gradient leaves, as a hook may then change it, or else also its parameter.
        self.gradient_readers, self.gradient_users = self._gradient_users()
        self.backward_tasks = self._backward_tasks(handovers)
        self.gated = self._can_be_gated()
        self.handovers = [task for task in self.backward_tasks if isinstance(task, int)]
        self.copies_gradients = self._copies_gradients()
        self.ends_with_effects = bool(joint.backward_updates) or not all(
            self.facts[n].repeatable for n in joint.backward
        )
        self.tangent_slots = self._tangent_slots()
        self.gradient_sources = self._gradient_sources()
        # By each gradient's position, which of Dynamo's arguments it belongs to.
        self.arguments = {position: _argument_of(primal) for position, primal in joint.differentiated.items()}
        plain = (primal for primal in joint.primals if isinstance(primal.meta["desc"], PlainAOTInput))
        self.primal_arguments = {primal: _argument_of(primal) for primal in plain}

    def spared_bytes(self, numbers: Numbers) -> int:
        """How much less it saves for the backward pass than it would if nothing were fused."""
        unfused, own = (sum(numbers.resolve(layout.storage_bytes) for layout in saved) for saved in self._saved)
        return int(max(0, unfused - own))

    def _ancestors(self, nodes: Iterable[Node], past_once: bool = True) -> set[Node]:
        found: set[Node] = set()
        waiting = list(nodes)
        while waiting:
            node = waiting.pop()
            if node in self.facts and node not in found and (past_once or self.facts[node].repeatable):
                found.add(node)
                waiting += (result.node for result in self.facts[node].reads)
        return found

    def _gradient_users(self) -> tuple[dict[int, set[Node]], dict[int, set[Node]]]:
        joint = self.joint
        readers: dict[object, set[Node]] = {}
        for node, facts in self.facts.items():
            for read in (*facts.reads, *facts.primals, *facts.results):
                readers.setdefault(read, set()).add(node)
        shown = {position: joint.storage([joint.gradients[position]]) for position in joint.differentiated}
        own = {position: set[Node]().union(*(readers.get(r, ()) for r in shown[position])) for position in shown}
        return own, {p: own[p].union(readers.get(primal, ())) for p, primal in joint.differentiated.items()}

    def _backward_tasks(self, handovers: Sequence[int]) -> tuple[Task, ...]:
        """Eager's order, in which each gradient leaves as soon as it can."""
        places = {node: place for place, node in enumerate(self.joint.backward)}
        due = {p: max((places.get(node, -1) for node in users), default=-1) for p, users in self.gradient_users.items()}
        if handovers:
            due = dict(zip(handovers, itertools.accumulate(map(due.__getitem__, handovers), max), strict=True))
        placed: list[tuple[float, Task]] = [(place, node) for node, place in places.items()]
        placed += [(place + 0.5, position) for position, place in due.items()]
        return tuple(task for _, task in sorted(placed, key=lambda pair: pair[0]))

    def _can_be_gated(self) -> bool:
        """A gate gives the graph an alias of an input, which must be neither written to nor returned."""
        joint = self.joint
        inputs = set(joint.differentiated.values())
        plain = all(isinstance(primal.meta["desc"], PlainAOTInput) for primal in inputs)
        exposed = joint.updated.union(joint.primals_shown(joint.outputs), sources_of(joint.backward_updates))
        # Each device has its own thread in the autograd engine.
        return plain and exposed.isdisjoint(inputs) and len({joint.value(primal).device for primal in inputs}) == 1

    def _copies_gradients(self) -> bool:
        """The engine copies a gradient that serves twice or is laid out unlike its input."""
        joint = self.joint
        gradients = {primal: joint.gradients[position] for position, primal in joint.differentiated.items()}
        own = [result for result in joint.storage(gradients.values()) if result.node in self.facts]
        alike = all(self.layouts[made].is_ordered_as(self.layouts[primal]) for primal, made in gradients.items())
        return len(own) < len(gradients) or not alike

    def _tangent_slots(self) -> dict[Node, int]:
        """Which of the autograd node's inputs each tangent is, where that is plain."""
        described = self.joint.module.graph.output_node().meta.get("desc", [])[: len(self.joint.outputs)]
        # The node has no input for a token that orders effects, and only one for all the parts of a subclass.
        outputs = [output for output in described if not isinstance(output, ForwardTokenAOTOutput)]
        if any(isinstance(output, SubclassGetAttrAOTOutput) for output in outputs):
            return {}
        owners = {tangent: getattr(tangent.meta["desc"], "output", None) for tangent in self.joint.tangents}
        return {tangent: outputs.index(output) for tangent, output in owners.items() if output in outputs}

    def _gradient_sources(self) -> dict[int, frozenset[int]]:
        """For each gradient, the slots of the tangents that flow into it."""
        sources: dict[Node, frozenset[int]] = {}
        for node in self.joint.module.graph.nodes:
            own = [self.tangent_slots.get(node, -1)] if node.op == "placeholder" and node in self.joint.tangents else []
            sources[node] = frozenset(own).union(*(sources[source] for source in node.all_input_nodes))
        return {position: sources[self.joint.gradients[position]] for position in self.joint.differentiated}


def _argument_of(primal: Node) -> int:
    """An input may be a part of a subclass, or the base that AOTAutograd has made for arguments that overlap."""
    described = primal.meta["desc"]
    while not isinstance(described, PlainAOTInput):
        described = getattr(described, "base", None) or described.base_of
    return described.idx
