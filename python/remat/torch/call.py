"""One call of a compiled function: it follows an earlier call's plan, or is recorded and planned."""

from __future__ import annotations

import os
import sys
import warnings
import weakref
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any

import torch
from torch import Tensor
from torch.fx import Node

from ..errors import UnplannableError
from ..plan import Plan
from .activation import Activation
from .cache import Recent
from .costs import Meter
from .internals import (
    OpOverload,
    Watcher,
    backward_pass_id,
    next_sequence_number,
    packs_saved_tensors,
    plain_parts,
    schema_of,
    storage_key,
    without_modes,
)
from .joint import is_view
from .kernel import argument, makes_tensors
from .optimizer import OptimizerMemory
from .options import Options
from .planning import Planned, Planner
from .program import Backward, Program, Programs
from .reach import tensors_within
from .rehearsal import Surroundings, checkpoint_refusal, rehearse_call, rehearse_piece
from .residents import Residents
from .routes import Follower, Mark, Patience, Route, Stop
from .tape import Block, Operation, Run, Tape, kernel_of, target_of
from .tensors import OWN_FOLDERS, Layout
from .trace import Traced

_WRAPPERS = (os.path.join(torch.__path__[0], "distributed", "fsdp"), torch.nn.parallel.distributed.__file__)


class History:
    """What the calls of one torch.compile have in common. Dynamo may share a graph among several."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.optimizer = None if options.optimizer is None else OptimizerMemory(options.optimizer)
        self.planner = Planner(options)
        self.meters: dict[Hashable, Meter] = {}
        self.patience = Patience()
        self.pending: weakref.WeakSet[Activation] = weakref.WeakSet()
        # The latest, by whether its step had a backward pass.
        self.plans: dict[bool, Plan] = {}
        self.routes: Recent[Route, Route] = Recent(32)
        self.second_passes: Recent[Hashable, Backward] = Recent(8)


class Call:
    def __init__(self, history: History, entry: str, reached: Sequence[object]) -> None:
        """`entry` names the function that Dynamo starts from, and `reached` has the call's models and inputs."""
        self.entry = entry
        self._history, self._options = history, history.options
        self._residents = residents = Residents(reached, self._options.reserve, history.optimizer)
        if history.planner.budget.look_around(residents):
            history.routes.clear()
            history.second_passes.clear()
        settings = residents.device, residents.device.kernel_settings()
        if settings not in history.meters:
            history.meters[settings] = Meter(self._options.costs, residents.device, self._options.progress)
        self._around = Surroundings(residents, history.meters[settings], self._options.loss_memory)
        self._tape = Tape()
        self._first_node, self._packing = next_sequence_number(), packs_saved_tensors()
        self._activations: list[tuple[weakref.ref[Activation], Programs]] = []
        # The storage that pieces may have saved, and others can write to.
        self._exposed: set[int] = set()
        self._is_whole = False
        self._first_break = self._last_line = ""
        self._backward_pass = backward_pass_id()

        kind = settings, torch.is_grad_enabled(), residents.gradients, residents.optimizer_scratch
        self._start = Mark(kind, tuple(tensor.numel() for tensor in reached if isinstance(tensor, Tensor)))
        self._afresh = history.patience.has_run_out(self._start)
        self._follower = Follower([] if self._afresh else history.routes.latest_first(), self._start)
        self._stops = [Stop(self._start)]

    def run(self, function: Callable[[], Any]) -> Any:
        if any(activation.is_pending for activation in self._history.pending):
            warnings.warn(
                "Remat's budget holds for one call and its backward pass, but an earlier call still keeps its "
                "activations. Make both calls within one compiled function, or the first under torch.no_grad().",
                RuntimeWarning,
                stacklevel=1,
            )
        with Watcher(self._run_operator):
            result = function()
        self._tape.stop()
        if not self._is_whole:
            self._conclude(tensors_within(result))
        return result

    def _follow(self, mark: Mark) -> Stop | None:
        """None once no earlier plan covers the call, whose pieces from then on save as little as they can."""
        if self._follower.route is None:
            return None
        stop = self._follower.advance(mark)
        if stop is None:
            for activation in self._living():
                activation.evict()
        return stop

    def _living(self) -> list[Activation]:
        return [activation for held, _ in self._activations if (activation := held())]

    def _run_operator(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """For what Dynamo leaves to run eagerly."""
        if self._is_whole or is_view(target) or _only_reads(target):
            return target(*args, **kwargs)
        if backward_pass_id() != self._backward_pass:
            raise UnplannableError(
                f"Remat plans the backward pass that follows a call, but one starts within it, at {self._last_line}. "
                "Compile a function that returns the loss, and call backward on that."
            )
        kernel, operands = kernel_of(target, args, kwargs)
        line = _users_line()
        if line is None:
            return target(*args, **kwargs)
        self._last_line = line
        self._first_break = self._first_break or f"{line} (it runs eagerly)"
        if packs_saved_tensors() != self._packing and "checkpoint" in str(packs_saved_tensors()):
            raise checkpoint_refusal(line)
        for operand in operands:
            if not self._tape.block_of(operand):
                self._residents.include(operand)
        self._before_writing(operands[operand.storage] for operand in _written(kernel))
        mark = Mark.of((target, *(operand.dtype for operand in operands)), (self._residents.bytes, *kernel.sizes()), exact=kernel.scratch_jumps)
        stop = self._follow(mark)
        cost = stop.costs if stop else self._around.meter.eager_cost(kernel, dict(enumerate(operands)))
        self._stops.append(Stop(mark, cost))
        value = target(*args, **kwargs)
        self._tape.add_operator(f"{target.__name__}@{os.path.basename(line)}", operands, value, cost)
        return value

    def _before_writing(self, tensors: Iterable[Tensor]) -> None:
        """Eager code may write to a tensor that it would not have saved, and that a piece recomputes from."""
        for tensor in tensors:
            if (key := storage_key(tensor)) in self._exposed:
                self._exposed.remove(key)
                for activation in self._living():
                    activation.protect(key)
                copy = Block(Layout.of(tensor))
                self._tape.events.append(Operation("clone", self._tape.blocks_of([tensor]), [copy]))
                self._tape.held.append(copy)

    def run_piece(self, traced: Traced, args: Sequence[Any], is_whole: bool, ends_at: str | None) -> Any:
        piece, activation = traced.piece, Activation(traced.piece, traced.programs.lean.backward)
        self._is_whole = is_whole
        self._first_break, self._last_line = self._first_break or ends_at or "", ends_at or self._last_line
        made: list[Run] = []

        def enter(inputs: list[Any]) -> list[Any]:
            tensors = {n: t for n, t in zip(piece.joint.primals, inputs, strict=True) if isinstance(t, Tensor)}
            self._before_writing(tensors[primal] for primal in piece.joint.updated)
            run = Run(
                piece,
                piece.joint.shapes.numbers(inputs),
                (),
                {primal: self._tape.block_of(tensor) or storage_key(tensor) for primal, tensor in tensors.items()},
                {position: target_of(args[index]) for position, index in piece.arguments.items()},
            )
            made.append(run)
            outputs = activation.run_forward(self._program(traced, run, tensors), run.numbers, inputs)
            if not is_whole:
                self._record(run, tensors, outputs)
            return outputs

        with without_modes():
            for arg in args:
                if isinstance(arg, Tensor) and not self._tape.block_of(plain_parts(arg)[0]):
                    self._residents.include(arg)
            outputs = activation.call(traced.function, args, enter)
        made[0].node = activation.node
        self._activations.append((weakref.ref(activation), traced.programs))
        self._history.pending.add(activation)
        # A piece of several must not hold the call, whose tape leads back to it through the autograd graph.
        activation.again = partial(self._plan_again, traced, made[0]) if is_whole else None
        return outputs

    def _plan_again(self, traced: Traced, run: Run) -> Backward:
        """For another backward pass through a retained graph, which starts from the anchors."""
        around = replace(self._around, residents=self._residents.as_now())
        key = self._start, self._stops[-1].mark, around.residents.bytes
        backward = self._history.second_passes.get(key)
        if backward is None:
            backward = traced.programs.of(*self._plan_whole(run, around, lean=True).passes[0]).backward
            self._history.second_passes.put(key, backward)
        return backward

    def _program(self, traced: Traced, run: Run, tensors: dict[Node, Tensor]) -> Program:
        absorbing = (isinstance(t, Tensor) and self._residents.absorbs_gradient(t) for t in run.targets.values())
        sizes = self._residents.bytes, *run.piece.joint.shapes.extents(run.numbers)
        mark = Mark.of((run.piece, *absorbing), sizes, exact=run.piece.scratch_jumps)
        stop = self._follow(mark)
        run.costs = stop.costs if stop else self._around.meter.piece_costs(run.piece, run.numbers, tensors, self._afresh)
        self._stops.append(Stop(mark, run.costs, traced.programs.lean))
        if not self._is_whole:
            return stop.program if stop and stop.program else traced.programs.lean
        # There is nothing more to see, so the plan comes before anything runs.
        route = self._follower.route
        if stop and route:
            self._take(route)
            return stop.program or traced.programs.lean
        planned = self._plan_whole(run, self._around, lean=False)
        program = traced.programs.of(*planned.passes[0])
        self._add_route(planned, [program])
        return program

    def _plan_whole(self, run: Run, around: Surroundings, lean: bool) -> Planned:
        rehearse = partial(rehearse_piece, run, around)
        return self._history.planner.plan(rehearse, around.residents, lean=lean, afresh=self._afresh)[0]

    def _record(self, run: Run, tensors: dict[Node, Tensor], outputs: Sequence[Any]) -> None:
        joint = run.piece.joint
        self._tape.events.append(run)
        for node, output in zip(joint.outputs, outputs, strict=True):
            for result in joint.storage([node])[:1] if isinstance(output, Tensor) else ():
                if result not in run.outputs:
                    run.outputs[result] = self._tape.follow(output)
                    self._exposed |= {storage_key(output)} if joint.training else set()
        if joint.training:
            self._exposed |= {storage_key(tensors[p]) for p in run.piece.anchor_primals if p in tensors} - {
                storage_key(tensors[p]) for p in joint.updated
            }

    def _conclude(self, outputs: Sequence[Tensor]) -> None:
        """Plans the backward pass of a call of several pieces, unless an earlier plan has covered it."""
        parts = [part for output in outputs for part in plain_parts(output)]
        sizes = sum(part.nbytes for part in parts), sum(output.numel() for output in outputs if output.requires_grad)
        self._stops.append(Stop(Mark("end", (self._residents.bytes, *sizes))))
        if self._follow(self._stops[-1].mark) and (route := self._follower.route):
            self._take(route)
            return
        note = self._first_break and f"Nothing is recomputed across a graph break; the first is at {self._first_break}."
        rehearse = partial(rehearse_call, self._tape, outputs, self._first_node, self._around)
        now, later = self._history.planner.plan(rehearse, self._residents, lean=True, afresh=self._afresh, note=note)
        for (held, programs), passes in zip(self._activations, now.passes, strict=True):
            if activation := held():
                activation.backward = programs.of(*passes).backward
        pairs = zip(self._activations, later.passes, strict=True)
        self._add_route(later, [programs.of(*passes) for (_, programs), passes in pairs])

    def _add_route(self, planned: Planned, programs: Iterable[Program]) -> None:
        chosen = iter(programs)
        stops = [stop._replace(program=next(chosen)) if stop.program else stop for stop in self._stops]
        self._take(Route(stops, planned.plan, planned.tailored, planned.training, planned.waste))

    def _take(self, route: Route) -> None:
        history = self._history
        history.routes.put(route, route)
        history.plans[route.training] = route.plan
        if not route.tailored or route.stops[0].mark != self._start:
            history.patience.spend(self._start, route.waste)


def _written(kernel: Any) -> list[Any]:
    if not isinstance(kernel.target, OpOverload) or not schema_of(kernel.target).is_mutable:
        return []
    names = [a.name for a in schema_of(kernel.target).arguments if a.alias_info and a.alias_info.is_write]
    values = [argument(kernel, name) for name in names]
    return [member for value in values for member in (value if isinstance(value, list | tuple) else [value]) if member]


def _only_reads(target: Any) -> bool:
    return isinstance(target, OpOverload) and not schema_of(target).is_mutable and not makes_tensors(target)


def _users_line() -> str | None:
    """Where an eager operator is called. None within DDP and FSDP2 themselves, whose memory is resident."""
    frame: FrameType | None = sys._getframe(1)
    in_module = False
    while frame is not None:
        file = frame.f_code.co_filename
        if not in_module and file.startswith(_WRAPPERS):
            return None
        if not file.startswith(OWN_FOLDERS) and "contextlib" not in file and not file.startswith("<eval"):
            return f"{file}:{frame.f_lineno}"
        in_module = in_module or file == torch.nn.modules.module.__file__
        frame = frame.f_back
    return "an unknown line"
