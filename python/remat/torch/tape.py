"""What a step does in a fixed order: it runs Dynamo's graphs, and operators between them."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.fx import Node

from .internals import storage_key
from .joint import Result
from .kernel import Cost
from .piece import Piece
from .shapes import Numbers
from .tensors import Layout, tensors_in


@dataclass(eq=False)
class Block:
    """Storage that the step allocates, and that is seen outside the graph that made it."""

    layout: Layout


@dataclass(eq=False)
class Operation:
    """It runs once, in its place. A block lives until the last operation that has it among its `reads`."""

    name: str
    reads: list[Block] = field(default_factory=list)
    makes: list[Block] = field(default_factory=list)
    nanoseconds: int = 0
    scratch: int = 0


class Slot(NamedTuple):
    """An input of a node in the autograd graph."""

    node: Any
    position: int


# Where a gradient goes.
Target = Tensor | Slot


def target_of(tensor: Tensor) -> Target:
    return tensor if tensor.is_leaf else Slot(tensor.grad_fn, tensor.output_nr)


@dataclass(eq=False)
class Run:
    """A piece's forward pass."""

    piece: Piece
    numbers: Numbers
    # Of each of the piece's kernels.
    costs: Sequence[Cost]
    # For each input, its block or else the key of its resident storage.
    inputs: Mapping[Node, Block | int]
    # By the gradient's position.
    targets: Mapping[int, Target]
    outputs: dict[Result, Block] = field(default_factory=dict)
    # What is freed as it ends.
    reads: list[Block] = field(default_factory=list)
    # Its node in the autograd graph.
    node: Callable[[], Any] = lambda: None

    def in_place_of(self, ran: Run) -> Run:
        """With the same outputs, and the same node in the autograd graph."""
        pairs = zip(ran.piece.joint.outputs, self.piece.joint.outputs, strict=True)
        shown = ((ran.piece.joint.storage([theirs]), self.piece.joint.storage([ours])) for theirs, ours in pairs)
        outputs = {ours[0]: ran.outputs[theirs[0]] for theirs, ours in shown if theirs and theirs[0] in ran.outputs}
        return replace(self, outputs=outputs, reads=ran.reads, node=ran.node)

    def layout(self, node: Node | Result) -> Layout:
        return self.piece.layouts[node].with_numbers(self.numbers.resolve)


@dataclass(eq=False)
class Return:
    """A piece's backward pass."""

    run: Run
    start: Operation
    # The tangents, and the results that gradients show.
    blocks: dict[Result, Block]
    handovers: dict[int, Operation]


Event = Operation | Run | Return


class Tape:
    def __init__(self) -> None:
        self.events: list[Event] = []
        # What lives to the end.
        self.held: list[Block] = []
        # The gradients that were assumed to exist already, and do not.
        self.assumed_bytes = 0
        # The gradients of leaves, each with the operation that frees it, and what the optimizer allocates where.
        self.gradients: dict[Block, Operation | None] = {}
        self.updates: dict[Operation, int] = {}
        # The parameters that the optimizer overwrites as a piece hands their gradients over, by their storages.
        self.overwritten: dict[Operation, int] = {}
        self._live: dict[int, tuple[Block, object]] = {}

    def fork(self, runs: Sequence[Run]) -> Tape:
        """A tape that goes on from here, with other variants of its runs, and leaves this one as it is."""
        fork, standing = Tape(), {ran: run.in_place_of(ran) for ran, run in zip(self.runs, runs, strict=True)}
        fork.events = [standing[event] if isinstance(event, Run) else event for event in self.events]
        fork._live = dict(self._live)
        return fork

    @property
    def runs(self) -> list[Run]:
        return [event for event in self.events if isinstance(event, Run)]

    @property
    def live(self) -> list[Block]:
        return [block for block, _ in self._live.values()]

    def block_of(self, tensor: Tensor) -> Block | None:
        return self._live.get(storage_key(tensor), (None,))[0]

    def blocks_of(self, tensors: Iterable[Tensor]) -> list[Block]:
        return [block for block in map(self.block_of, tensors) if block]

    def follow(self, tensor: Tensor, block: Block | None = None) -> Block:
        """Notes when the tensor's storage is freed."""
        key, followed, tape = storage_key(tensor), block or Block(Layout.of(tensor)), weakref.ref(self)

        def freed(_: object) -> None:
            if (alive := tape()) and alive._live.pop(key, None) and not isinstance(alive.events[-1], Return):
                alive.events[-1].reads.append(followed)

        owner = tensor.untyped_storage() if tensor.layout == torch.strided else tensor
        self._live[key] = followed, weakref.ref(owner, freed)
        return followed

    def stop(self) -> None:
        """What is freed from now on is no part of the forward pass."""
        self._live = {key: (block, None) for key, (block, _) in self._live.items()}

    def add_operator(self, name: str, operands: Sequence[Tensor], value: object, cost: Cost) -> None:
        operation = Operation(name, self.blocks_of(operands), [], cost.nanoseconds, cost.scratch)
        self.events.append(operation)
        seen = set(map(storage_key, operands))
        for _, tensor in tensors_in(value):
            if storage_key(tensor) not in seen:
                seen.add(storage_key(tensor))
                operation.makes.append(self.follow(tensor))
