"""One call of a compiled function: it follows an earlier call's plan, or is recorded and planned."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ..errors import UnplannableError
from . import in_backward
from .activation import Activation
from .eager import calling_line, kernel_of, only_reads, written_by
from .forms import Form, Forms, Part, Rehearse
from .history import History
from .internals import (
    Watcher,
    backward_pass_id,
    next_sequence_number,
    packs_saved_tensors,
    plain_parts,
    storage_key,
    without_modes,
)
from .planning import Planned
from .program import Backward, Program
from .reach import tensors_within
from .refusal import Refusal
from .rehearsal import checkpoint_refusal, rehearse_call, rehearse_piece
from .routes import Follower, Mark, Route, Stop
from .shapes import Symbols
from .tape import Block, Operation, Tape
from .tensors import Layout
from .trace import Traced
from .visit import Visit, deepest_of


class Call:
    def __init__(self, history: History, entry: str, reached: Sequence[object]) -> None:
        """`entry` names the function that Dynamo starts from, and `reached` has the call's models and inputs."""
        self.entry = entry
        self._history, self._around = history, history.look_around(reached)
        self._residents = residents = self._around.residents
        self._tape = Tape()
        self._first_node, self._packing = next_sequence_number(), packs_saved_tensors()
        self._activations: list[weakref.ref[Activation]] = []
        # For a call of several pieces.
        self._visits: list[Visit] = []
        self._ran: list[Part] = []
        # The storage that pieces may have saved, and others can write to.
        self._exposed: set[int] = set()
        self._is_whole = False
        self._first_break = self._last_line = ""
        self._backward_pass = backward_pass_id()

        kind = self._around.meter, torch.is_grad_enabled(), residents.gradients, residents.optimizer_scratch
        self._start = Mark(kind, tuple(tensor.numel() for tensor in reached if isinstance(tensor, Tensor)))
        self._afresh = history.patience.has_run_out(self._start)
        self._follower = Follower([] if self._afresh else history.routes.latest_first(), self._start)
        self._stops = [Stop(self._start)]

    def run(self, function: Callable[[], Any]) -> Any:
        optimizer = self._history.optimizer
        updating = optimizer if optimizer and optimizer.in_backward and torch.is_grad_enabled() else None
        if updating:
            in_backward.check(updating, self._residents.is_shared_with_ranks)
        try:
            with Watcher(self._run_operator):
                result = function()
            self._tape.stop()
            if not self._is_whole:
                self._conclude(tensors_within(result))
        except Refusal as refusal:
            raise refusal.error() from None
        if updating:
            in_backward.arm(updating.optimizers)
        return result

    def _follow(self, mark: Mark, symbols: Symbols | None = None) -> Stop | None:
        """None once no earlier plan covers the call, whose pieces from then on save as little as they can."""
        if self._follower.route is None:
            return None
        stop = self._follower.advance(mark, symbols or {})
        if stop is None:
            for activation in self._living():
                activation.evict()
        return stop

    def _living(self) -> list[Activation]:
        return [activation for held in self._activations if (activation := held())]

    def _run_operator(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """For what Dynamo leaves to run eagerly."""
        if self._is_whole or only_reads(target):
            return target(*args, **kwargs)
        if backward_pass_id() != self._backward_pass:
            raise UnplannableError(
                f"Remat plans the backward pass that follows a call, but one starts within it, at {self._last_line}. "
                "Compile a function that returns the loss, and call backward on that."
            )
        kernel, operands = kernel_of(target, args, kwargs)
        line = calling_line()
        if line is None:
            return target(*args, **kwargs)
        self._last_line = line
        self._first_break = self._first_break or f"{line} (it runs eagerly)"
        if packs_saved_tensors() != self._packing and "checkpoint" in str(packs_saved_tensors()):
            raise checkpoint_refusal(line)
        for operand in operands:
            if not self._tape.block_of(operand):
                self._residents.include(operand)
        self._before_writing(operands[operand.storage] for operand in written_by(kernel))
        mark = Mark.of(
            (target, *(operand.dtype for operand in operands)),
            (self._residents.bytes, *kernel.sizes()),
            exact=kernel.scratch_jumps,
        )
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
        piece = traced.variants.unsplit.piece
        activation = Activation(piece)
        self._is_whole = is_whole
        self._first_break, self._last_line = self._first_break or ends_at or "", ends_at or self._last_line
        made: list[Part] = []

        def enter(inputs: list[Any]) -> list[Any]:
            if piece.joint.updated:
                self._before_writing(
                    t for n, t in zip(piece.joint.primals, inputs, strict=True) if n in piece.joint.updated
                )
            visit = Visit(traced.variants, args, inputs, self._tape.block_of)
            part, program = self._choose(visit)
            made.append(part)
            outputs = activation.run_forward(program, part.variant.programs.lean.backward, part.run.numbers, inputs)
            if not is_whole:
                self._record(visit, part, inputs, outputs)
            return outputs

        with without_modes():
            for arg in args:
                if isinstance(arg, Tensor) and not self._tape.block_of(plain_parts(arg)[0]):
                    self._residents.include(arg)
            # Gates take time, and are of no use if each gradient just stays where it is made.
            leaves = (args[index] for index in piece.arguments.values() if args[index].is_leaf)
            early = not is_whole or piece.copies_gradients or any(map(self._residents.awaits_gradient, leaves))
            outputs = activation.call(traced.function, args, enter, early)
        made[0].run.node = activation.node
        self._activations.append(weakref.ref(activation))
        self._history.activations.add(activation)
        # A piece of several must not hold the call, whose tape leads back to it through the autograd graph.
        activation.again = partial(self._plan_again, made[0]) if is_whole else None
        return outputs

    def _plan_again(self, part: Part) -> Backward:
        """For another backward pass through a retained graph, which starts from the anchors."""
        history, around = self._history, replace(self._around, residents=self._residents.as_now())
        key = self._start, self._stops[-1].mark, part.variant, around.residents.bytes
        backward = history.second_passes.get(key)
        if backward is None:
            form = Form([part], partial(rehearse_piece, around), around, history.options)
            try:
                backward = history.planner.plan_again(form).programs[0].backward
            except Refusal as refusal:
                raise refusal.error() from None
            history.second_passes.put(key, backward)
        return backward

    def _choose(self, visit: Visit) -> tuple[Part, Program]:
        piece = visit.variants.unsplit.piece
        absorbing = (isinstance(t, Tensor) and self._residents.absorbs_gradient(t) for t in visit.targets.values())
        sizes = self._residents.bytes, *piece.joint.shapes.extents(visit.numbers(visit.variants.unsplit))
        mark = Mark.of((piece, *absorbing), sizes, exact=piece.scratch_jumps)
        stop = self._follow(mark, visit.symbols)
        if stop and stop.variant and stop.program:
            self._stops.append(stop._replace(mark=mark))
            if self._is_whole and (route := self._follower.route):
                self._history.take(route, self._start)
            return Part(stop.variant, visit.run(stop.variant, stop.costs)), stop.program
        self._stops.append(Stop(mark, variant=visit.variants.unsplit))
        if self._is_whole:
            # There is nothing more to see, so the plan comes before anything runs.
            planned = self._history.planner.plan(self._forms([visit], partial(rehearse_piece, self._around)))[0]
            self._add_route(planned)
            return planned.parts[0], planned.programs[0]
        variant = visit.variants.split(deepest_of([visit]) if self._may_need_splitting(visit) else {}, visit.symbols)
        variant.compile()
        return Part(variant, visit.measure(variant, self._around.meter, self._afresh)), variant.programs.lean

    def _may_need_splitting(self, visit: Visit) -> bool:
        """A piece that has no plan is split, unless the budget has room for all that it makes, twice."""
        budget = self._history.planner.budget.settled
        held = self._residents.bytes + self._residents.weight_bytes
        held += sum(block.layout.storage_bytes for block in self._tape.live)
        unsplit = visit.variants.unsplit
        made = unsplit.piece.operators.made_bytes(visit.numbers(unsplit))
        return self._history.options.split and (budget is None or held + 2 * made > budget)

    def _forms(self, visits: Sequence[Visit], rehearse: Rehearse) -> Forms:
        return Forms(visits, rehearse, self._around, self._history.options, self._afresh)

    def _record(self, visit: Visit, part: Part, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        run, joint = part.run, part.run.piece.joint
        visit.let_go()
        self._visits.append(visit)
        self._ran.append(part)
        self._tape.events.append(run)
        for node, output in zip(joint.outputs, outputs, strict=True):
            for result in joint.storage([node])[:1] if isinstance(output, Tensor) else ():
                if result not in run.outputs:
                    run.outputs[result] = self._tape.follow(output)
        if joint.training:
            # What the piece itself writes to, it has copied.
            given = dict(zip(joint.primals, inputs, strict=True))
            anchors = (given[primal] for primal in run.piece.anchor_primals if primal not in joint.updated)
            self._exposed.update(storage_key(t) for t in (*anchors, *outputs) if isinstance(t, Tensor))

    def _conclude(self, outputs: Sequence[Tensor]) -> None:
        """Plans the backward pass of a call of several pieces, unless an earlier plan has covered it."""
        parts = [part for output in outputs for part in plain_parts(output)]
        sizes = sum(part.nbytes for part in parts), sum(output.numel() for output in outputs if output.requires_grad)
        self._stops.append(Stop(Mark("end", (self._residents.bytes, *sizes))))
        if self._follow(self._stops[-1].mark) and (route := self._follower.route):
            self._history.take(route, self._start)
            return
        note = self._first_break and f"Nothing is recomputed across a graph break; the first is at {self._first_break}."
        rehearse = partial(rehearse_call, self._tape, outputs, self._first_node, self._around)
        ran = Form(self._ran, rehearse, self._around, self._history.options)
        now, later = self._history.planner.plan(self._forms(self._visits, rehearse), ran, note)
        for held, program in zip(self._activations, now.programs, strict=True):
            if activation := held():
                activation.backward = program.backward
        self._add_route(later)

    def _add_route(self, planned: Planned) -> None:
        for part in planned.parts:
            part.variant.compile()
        chosen = (
            (part.run.costs, part.variant, program)
            for part, program in zip(planned.parts, planned.programs, strict=True)
        )
        stops = [Stop(stop.mark, *next(chosen)) if stop.variant else stop for stop in self._stops]
        route = Route(stops, planned.plan, planned.tailored, planned.training, planned.waste)
        self._history.take(route, self._start)
