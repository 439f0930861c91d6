"""A training step as a graph for the planner."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.fx import Node

from ..graph import Graph, Operator, Reference
from .joint import Joint, Result, is_random, is_repeatable, results_of, tensors_in
from .roofline import Cost
from .tensors import dense_bytes, scope_of, shape_text, storage_bytes, total_bytes
from .weights import Weights

TURN_NAME = "outer_loss"
END_NAME = "return"
_GENERATOR_STATE_BYTES = torch.get_rng_state().numel()


@dataclass(frozen=True)
class Turn:
    """The end of the forward pass, where the caller computes a loss and starts the backward pass."""


@dataclass(frozen=True)
class Accumulate:
    """Adds a gradient to its parameter's `.grad` as soon as it is made, as eager PyTorch does."""

    position: int


@dataclass(frozen=True)
class End:
    """The end of the backward pass, where PyTorch takes the gradients."""


Task = Node | Turn | Accumulate | End


@dataclass(frozen=True)
class Surroundings:
    """What a step's memory depends on, besides its graph."""

    resident: int
    # None leaves room for a usual loss on each output.
    loss_memory: int | None = None
    # The positions of the gradients that the step may add to a `.grad` itself.
    accumulated: tuple[int, ...] = ()


class Step:
    """`graph`'s operator number n stands for `tasks[n]`."""

    def __init__(self, joint: Joint, costs: Mapping[Node, Cost], around: Surroundings) -> None:
        self.joint = joint
        self.around = around
        self.tasks: list[Task] = []
        self._operators: list[Operator] = []
        self._references: dict[Result, tuple[int, int]] = {}
        self._outputs: list[Reference] = []
        self._weights = Weights(joint)
        # The last operator whose first run must keep its place among those like it.
        self._ordered: int | None = None

        # The caller holds the first copy of each output, so that another would be of no use.
        returned = joint.storage(joint.outputs)
        returning = {result.node for result in returned}
        for node in joint.forward:
            self._add_node(node, costs[node], once=node in returning)
        self._outputs += [self._references[result] for result in returned]
        turn = self._add_turn(returned)
        if joint.training:
            self._add_backward(costs, turn)
        self.graph = Graph(
            self._operators,
            outputs=self._outputs,
            resident=self._resident(),
            time_unit="ns",
            weights=self._weights.sizes,
        )

    def _add(self, task: Task, op: Operator, reads: Iterable[Result], after: Iterable[int | None] = ()) -> int:
        inputs = [self._references[result] for result in reads]
        read = {producer for producer, _ in inputs}
        ignores = [other for other in dict.fromkeys(after) if other is not None and other not in read]
        self._operators.append(replace(op, id=len(self.tasks), inputs=[*inputs, *ignores], ignores=ignores))
        self.tasks.append(task)
        return len(self.tasks) - 1

    def _add_node(self, node: Node, cost: Cost, once: bool = False) -> None:
        results = results_of(node)
        op = Operator(
            id=0,
            name=node.name,
            results=cost.results or [0],
            time_cost=cost.nanoseconds,
            run_mem=cost.scratch,
            once=once or not is_repeatable(node),
            scope=scope_of(node),
            shapes=[shape_text(tensor) for tensor in results.values()],
            weights=self._weights.read_by(node),
        )
        ordered = is_random(node) or not is_repeatable(node)
        added = self._add(node, op, self.joint.reads(node), [self._ordered] if ordered else [])
        self._references |= {result: (added, index) for index, result in enumerate(results)}
        if ordered:
            self._ordered = added

    def _add_turn(self, returned: Sequence[Result]) -> int:
        joint = self.joint
        tangents = {result: tensor for node in joint.tangents for result, tensor in results_of(node).items()}
        loss_memory = self.around.loss_memory
        op = Operator(
            id=0,
            name=TURN_NAME if joint.training else END_NAME,
            results=[storage_bytes(tensor) for tensor in tangents.values()] or [0],
            run_mem=_loss_memory(tangents.values()) if loss_memory is None else loss_memory,
            once=True,
            shapes=[shape_text(tensor) for tensor in tangents.values()],
        )
        reads = dict.fromkeys([*returned, *joint.reads(*joint.forward_updates)])
        turn = self._ordered = self._add(Turn(), op, reads, [self._ordered])
        self._references |= {result: (turn, index) for index, result in enumerate(tangents)}
        # The autograd engine holds the tangents until the backward pass returns.
        self._outputs += [(turn, index) for index in range(max(1, len(tangents)))]
        return turn

    def _add_backward(self, costs: Mapping[Node, Cost], turn: int) -> None:
        joint = self.joint
        # Each accumulation is listed after the last operator that it needs, so that file order is eager's.
        places = {node: place for place, node in enumerate(joint.backward)}
        due: dict[int, list[int]] = {}
        for position in self.around.accumulated:
            needed = joint.storage([joint.gradients[position]])
            due.setdefault(max((places.get(r.node, -1) for r in needed), default=-1), []).append(position)
        accumulations = []
        for place in range(-1, len(joint.backward)):
            if place >= 0:
                self._add_node(joint.backward[place], costs[joint.backward[place]])
            accumulations += [self._add_accumulation(position, turn) for position in due.get(place, [])]

        handed = [g for p, g in enumerate(joint.gradients) if p not in self.around.accumulated]
        held = joint.storage(handed)
        op = Operator(id=0, name=END_NAME, run_mem=_copied_bytes(joint, self.around.accumulated), once=True)
        reads = dict.fromkeys([*held, *joint.reads(*joint.backward_updates)])
        end = self._add(End(), op, reads, [self._ordered, *accumulations])
        self._outputs += [end, *(self._references[result] for result in held)]

    def _add_accumulation(self, position: int, turn: int) -> int:
        gradient = self.joint.gradients[position]
        op = Operator(id=0, name="accumulate_grad", once=True, scope=scope_of(gradient))
        return self._add(Accumulate(position), op, self.joint.storage([gradient]), [turn])

    def _resident(self) -> int:
        joint = self.joint
        attributes = joint.module.graph.find_nodes(op="get_attr")
        total = self.around.resident
        total += total_bytes(tensor for node in attributes for _, tensor in tensors_in(joint.constant(node)))
        if joint.training:
            # Recomputation may need each updated input as it was, and the generator as each draw found it.
            total += sum(dense_bytes(joint.value(primal)) for primal in joint.updated)
            draws = sum(map(is_random, joint.forward + joint.backward))
            total += (draws + 1) * _GENERATOR_STATE_BYTES if draws else 0
        return total


def _loss_memory(tangents: Iterable[Tensor]) -> int:
    """Room for a loss outside the model: a saved tensor for each output, and two more while it is derived.

    Autocast computes losses in single precision.
    """
    sizes = [tangent.numel() * max(4, tangent.element_size()) for tangent in tangents]
    return sum(sizes) + 2 * max(sizes, default=0)


def _copied_bytes(joint: Joint, accumulated: Collection[int]) -> int:
    """PyTorch copies a gradient that serves twice or is laid out unlike its parameter."""
    gradients = {p: joint.gradients[p] for p in joint.differentiated if p not in accumulated}
    users = Counter(result for gradient in gradients.values() for result in joint.storage([gradient]))
    uses = Counter(gradients.values())
    lasting = passing = 0
    for position, gradient in gradients.items():
        made, wanted = joint.value(gradient), joint.value(joint.differentiated[position])
        steps = zip(made.shape, made.stride(), wanted.stride(), strict=True)
        if uses[gradient] == 1 and all(size == 1 or ours == theirs for size, ours, theirs in steps):
            continue
        shared = any(users[result] > 1 for result in joint.storage([gradient]))
        if shared or storage_bytes(made) < dense_bytes(made):
            lasting += dense_bytes(made)
        else:
            # The original is freed before the next is copied.
            passing = max(passing, dense_bytes(made))
    return lasting + passing
