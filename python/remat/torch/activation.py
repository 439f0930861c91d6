"""One call of a piece, from its forward pass to the end of its backward pass."""

from __future__ import annotations

import threading
import warnings
import weakref
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import BackwardCFunction

from ..errors import UnplannableError
from .internals import (
    graph_is_retained,
    next_sequence_number,
    sequence_number,
    storage_key,
    version_of,
    will_run,
    without_autocast,
)
from .piece import Piece
from .program import Backward, Program, Saved
from .shapes import Numbers
from .tensors import copy_of

# AOTAutograd calls one function for all calls of a piece, and this tells it which.
_entering = threading.local()
_RETAINED = (
    "Remat's budget does not cover retain_graph=True for a step of several graphs, which then keeps what lies "
    "between them. Add the losses up, and call backward once."
)


def forward(inputs: list[Any]) -> list[Any]:
    run: Callable[[list[Any]], list[Any]] = vars(_entering).pop("forward")
    return run(inputs)


def backward(tangents: list[Any]) -> list[Any]:
    activation: Activation = vars(_entering).pop("activation")
    return activation.start_backward(tangents)


class Activation:
    """The autograd graph owns it, so that what it has saved goes with that graph."""

    backward: Backward

    def __init__(self, piece: Piece) -> None:
        """Any variant of the piece may run."""
        self.piece = piece
        self.node: Callable[[], Any] = lambda: None
        # Plans a second backward pass.
        self.again: Callable[[], Backward] | None = None
        self.is_pending = False
        self._saved: Saved | None = None
        self._versions: dict[str, int] = {}
        self._gates: dict[int, weakref.ref[Any]] = {}
        self._unused: frozenset[int] = frozenset()
        self._wanted: set[int] = set()
        self._ready: dict[int, Any] = {}
        self._running: Generator[None, None, None] | None = None

    def call(
        self, function: Callable[..., Any], args: Sequence[Any], enter: Callable[[list[Any]], list[Any]], early: bool
    ) -> Any:
        """Calls AOTAutograd's `function`, which passes the graph's plain inputs to `enter`.

        With `early`, each gradient reaches the engine as soon as the plan has it, and otherwise all do at the end.
        """
        piece, gated = self.piece, list(args)
        # The engine runs the latest node first.
        for position in reversed(piece.handovers) if piece.gated and early else ():
            index = piece.arguments[position]
            gated[index] = _Gate.apply(args[index], self, position)  # type: ignore[no-untyped-call]
            self._gates[position] = weakref.ref(gated[index].grad_fn)
        first = next_sequence_number()
        _entering.forward = enter
        outputs = function(*gated)
        if piece.joint.training and (node := _node_since(first, [*outputs, *args])):
            self.node, self.is_pending = weakref.ref(node), True
            node.register_prehook(self._before_backward)
        return outputs

    def run_forward(self, program: Program, lean: Backward, numbers: Numbers, inputs: list[Any]) -> list[Any]:
        """`lean` is a backward pass that needs only the anchors."""
        self._lean = lean
        self._anchors, self._numbers, self.backward = program.anchors, numbers, program.backward
        outputs, saved = program.forward(numbers, list(inputs))
        self._saved = saved
        self._versions = {name: version_of(saved[name]) for name in program.exposed}
        return outputs

    def evict(self) -> None:
        """Drops all but the anchors."""
        self._saved = self._saved and {name: self._saved[name] for name in self._anchors}
        self.backward = self._lean

    def protect(self, storage: int) -> None:
        """Copies what it has saved of a storage that is about to be written to."""
        for name in self._versions:
            if self._saved and name in self._saved and storage_key(self._saved[name]) == storage:
                self._saved[name] = copy_of(self._saved[name])
                self._versions[name] = version_of(self._saved[name])

    def _before_backward(self, tangents: Sequence[Tensor | None]) -> None:
        if torch.is_grad_enabled():
            raise UnplannableError("Remat plans one backward pass, and cannot differentiate it: create_graph=True")
        self._unused = frozenset(slot for slot, tangent in enumerate(tangents) if tangent is None)
        _entering.activation = self

    def start_backward(self, tangents: list[Any]) -> list[Any]:
        if self._saved is None:
            raise RuntimeError(
                "Trying to backward through the graph a second time. Specify retain_graph=True when calling "
                "backward the first time."
            )
        if self.again and not self.is_pending:
            self.backward = self.again()
        self.is_pending = False
        run, needed = self.backward.run, {name: self._saved[name] for name in self.backward.needs}
        for name in needed.keys() & self._versions.keys():
            if version_of(needed[name]) != self._versions[name]:
                raise RuntimeError(
                    f"A tensor of shape {list(needed[name].shape)} that is needed for gradient computation has "
                    "been modified by an inplace operation since the forward pass."
                )
        # For a second backward pass the anchors are enough, so that this one can free the rest as planned.
        self.evict()
        if not graph_is_retained():
            self._saved = self.again = None
        elif not self.again:
            warnings.warn(_RETAINED, RuntimeWarning, stacklevel=1)
        self._ready = {}
        self._running = run(self._numbers, needed, tangents, self._ready)
        gradients: list[Any] = [None] * len(self.piece.joint.gradients)
        if self._gates:
            self._wanted = {position for position, held in self._gates.items() if (gate := held()) and will_run(gate)}
            return gradients
        self._wanted = set(self.piece.handovers)
        self._finish()
        return [self._ready.pop(p, None) if self._is_reached(p) else None for p in range(len(gradients))]

    def gradient(self, position: int) -> Any:
        """Runs the backward pass until this gradient is made."""
        if self._running is None:
            return None
        with without_autocast():
            while position not in self._ready:
                next(self._running)
                for unwanted in self._ready.keys() - self._wanted:
                    del self._ready[unwanted]
        self._wanted.discard(position)
        gradient = self._ready.pop(position)
        if not self._wanted:
            self._finish()
        return gradient if self._is_reached(position) else None

    def _finish(self) -> None:
        running, self._running = self._running, None
        if running and (self._wanted or self.piece.ends_with_effects):
            with without_autocast():
                for _ in running:
                    pass

    def _is_reached(self, position: int) -> bool:
        """AOTAutograd gives zeros to what only unused outputs depend on. Optimizers tell those from None."""
        sources = self.piece.gradient_sources.get(position)
        return not (sources and sources <= self._unused)


class _Gate(torch.autograd.Function):
    """Stands before an input of a piece, so that its gradient reaches the engine as soon as it is made.

    The engine then accumulates it and runs its hooks, among them DDP's, while the backward pass goes on.
    """

    @staticmethod
    def forward(context: Any, tensor: Tensor, activation: Activation, position: int) -> Tensor:
        context.set_materialize_grads(False)
        context.activation, context.position = activation, position
        return tensor.detach()

    @staticmethod
    def backward(context: Any, *_: Any) -> Any:
        return context.activation.gradient(context.position), None, None


def _node_since(first: int, values: Iterable[object]) -> Any:
    """AOTAutograd's node, which the values come from directly or through views."""
    waiting = [value.grad_fn for value in values if isinstance(value, Tensor)]
    while waiting:
        node = waiting.pop()
        if node is not None and not hasattr(node, "variable") and sequence_number(node) >= first:
            if isinstance(node, BackwardCFunction) and node.name() == "CompiledFunctionBackward":
                return node
            waiting += (earlier for earlier, _ in node.next_functions)
    return None
