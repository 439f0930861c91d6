"""A piece's part of a plan, as Python that frees each tensor after its last use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from torch import Tensor
from torch.fx import Node

from .device import generator_of
from .joint import Result, results_of
from .kernel import in_place
from .piece import Piece, Task
from .shapes import Formula, Numbers
from .tensors import copy_of

# What a forward pass leaves for the backward pass, by the name of its variable.
Saved = dict[str, Tensor]


class Backward(NamedTuple):
    """`run` puts each gradient in the dictionary that it is given, and pauses."""

    run: Callable[[Numbers, Saved, list[Any], dict[int, Any]], Generator[None, None, None]]
    needs: frozenset[str]


class Program(NamedTuple):
    forward: Callable[[Numbers, list[Any]], tuple[list[Any], Saved]]
    backward: Backward
    # The saved tensors that are enough to compute the rest again, and those that others may write to.
    anchors: frozenset[str]
    exposed: frozenset[str]


class Programs:
    """A piece's programs. Plans for many shapes share a few of them."""

    def __init__(self, piece: Piece) -> None:
        self._piece = piece
        self._get = lru_cache(64)(self._write)
        self._forward = lru_cache(64)(self._write_forward)
        draws = (_state_name(node) for node in piece.lean_forward if piece.facts[node].random)
        primals = frozenset(_name(Result(primal)) for primal in piece.anchor_primals)
        self._anchors = primals.union(map(_name, piece.anchors), draws)
        self._exposed = primals.union(map(_name, piece.returned))

    @cached_property
    def lean(self) -> Program:
        """It needs no plan, and so its backward pass keeps to no budget."""
        return self.of(self._piece.lean_forward, None)

    def of(self, forward: tuple[Task, ...], backward: tuple[Task, ...] | None) -> Program:
        """A piece for which no backward pass was foreseen may get one all the same."""
        return self._get(forward, self._piece.repeated + self._piece.backward_tasks if backward is None else backward)

    def _write(self, forward: tuple[Task, ...], backward: tuple[Task, ...]) -> Program:
        writer = _Writer(self._piece, drawn=self._piece.joint.forward)
        writer.unpack(self._piece.joint.tangents)
        writer.perform(backward)
        writer.update(self._piece.joint.backward_updates)
        # This makes it a generator even if no gradient leaves.
        writer.add("yield")
        run, needs = writer.finish("numbers, saved, inputs, gradients")
        saved = self._anchors | needs if self._piece.joint.training else frozenset()
        return Program(self._forward(forward, saved), Backward(run, needs), self._anchors, self._exposed & saved)

    def _write_forward(self, tasks: tuple[Task, ...], saved: frozenset[str]) -> Any:
        joint = self._piece.joint
        writer = _Writer(self._piece, drawn=())
        writer.unpack(joint.primals)
        writer.perform(tasks)
        updated = {_name(Result(primal)) for primal in joint.updated}
        for name in sorted(saved):
            # An alias has no history, which would tie the autograd graph into a cycle.
            text = f"{writer.constant(copy_of)}({name})" if name in updated else name
            writer.add(f"saved[{name!r}] = {text}{'.detach()' if name in self._exposed else ''}", uses=[name])
        uses: list[str] = []
        writer.add(f"outputs = {writer.text(joint.outputs, uses)}", uses=uses)
        writer.update(joint.forward_updates)
        writer.add("return outputs, saved")
        return writer.finish("numbers, inputs", "saved = {}")[0]


def _name(result: Result) -> str:
    return "__".join([f"v_{result.node.name}", *map(str, result.path)])


def _state_name(node: Node) -> str:
    return f"state_{node.name}"


def _draw_again(generator: Any, state: Tensor, target: Any, /, *args: Any, **kwargs: Any) -> Any:
    now = generator.get_state()
    generator.set_state(state)
    try:
        return target(*args, **kwargs)
    finally:
        generator.set_state(now)


@dataclass
class _Statement:
    text: str
    makes: Sequence[str]
    uses: Sequence[str]
    # Another text, for when none of the variables that show the storage which it overwrites is needed again.
    in_place: tuple[str, frozenset[str]] | None = None


class _Writer:
    def __init__(self, piece: Piece, drawn: Iterable[Node]) -> None:
        """The first runs of the operators in `drawn` are over."""
        self._piece = piece
        self._statements: list[_Statement] = []
        self._constants: dict[int, tuple[str, object]] = {}
        self._drawn = set(drawn)
        self._runs: Counter[Node] = Counter()
        self._views: dict[tuple[object, ...], str] = {}
        # For each result, the variables that are views of its latest copy.
        self._views_of: dict[Result, list[str]] = {}

    def add(self, text: str, makes: Sequence[str] = (), uses: Sequence[str] = ()) -> None:
        self._statements.append(_Statement(text, makes, uses))

    def constant(self, value: object) -> str:
        return self._constants.setdefault(id(value), (f"c_{len(self._constants)}", value))[0]

    def unpack(self, inputs: Sequence[Node]) -> None:
        names = [_name(Result(node)) for node in inputs]
        self.add(f"[{', '.join(names)}] = inputs; inputs.clear()", makes=names)

    def perform(self, tasks: Sequence[Task]) -> None:
        facts = self._piece.facts
        last_read = {
            p: place for place, task in enumerate(tasks) if isinstance(task, Node) for p in facts[task].primals
        }
        for place, task in enumerate(tasks):
            if isinstance(task, Node):
                self._run(task)
            else:
                self._hand_over(task, read_later=last_read.get(self._piece.joint.differentiated[task], -1) > place)

    def _hand_over(self, position: int, read_later: bool) -> None:
        """The optimizer may overwrite the parameter during the pause."""
        joint, uses = self._piece.joint, list[str]()
        if read_later:
            name = _name(Result(primal := joint.differentiated[position]))
            self.add(f"{name} = {self.constant(copy_of)}({name})", [name], [name])
            self._runs[primal] += 1
        self.add(f"gradients[{position}] = {self.text(joint.gradients[position], uses)}", uses=uses)
        self.add("yield")

    def update(self, updates: Iterable[Node]) -> None:
        for node in updates:
            uses: list[str] = []
            self.add(f"{self.constant(node.target)}({self._arguments(node, uses)})", uses=uses)

    def _run(self, node: Node) -> None:
        uses: list[str] = []
        facts, target, arguments = self._piece.facts[node], self.constant(node.target), self._arguments(node, uses)
        if facts.random:
            device = next(iter(results_of(node).values())).device
            generator, state = f"{self.constant(generator_of)}({self.constant(device)})", _state_name(node)
            if node in self._drawn:
                target, arguments = self.constant(_draw_again), f"{generator}, {state}, {target}, {arguments}"
                uses.append(state)
            else:
                self._drawn.add(node)
                self.add(f"{state} = {generator}.get_state()", makes=[state])
        names = [_name(result) for result in facts.results]
        if [result.path for result in facts.results] == [()]:
            self.add(f"{names[0]} = {target}({arguments})", names, uses)
            if old := facts.overwrites:
                text = f"{names[0]} = {self.constant(in_place(node.target))}({arguments})"
                self._statements[-1].in_place = text, frozenset([_name(old), *self._views_of.get(old, ())])
        else:
            # A tuple keeps all its members alive, so it is unpacked at once.
            members = [f"{_name(r)} = whole{''.join(f'[{index}]' for index in r.path)}" for r in facts.results]
            self.add("; ".join([f"whole = {target}({arguments})", *members, "del whole"]), names, uses)
        self._runs[node] += 1
        for result in facts.results:
            self._views_of.pop(result, None)

    def _arguments(self, node: Node, uses: list[str]) -> str:
        named = (f"{name}={self.text(value, uses)}" for name, value in node.kwargs.items())
        return ", ".join([*(self.text(value, uses) for value in node.args), *named])

    def text(self, value: object, uses: list[str]) -> str:
        """Python for what a reader of the value reads now. The variables in it are added to `uses`."""
        if isinstance(value, Node):
            return self._node_text(value, uses)
        if isinstance(value, list | tuple):
            members = "".join(f"{self.text(member, uses)}, " for member in value)
            return f"[{members}]" if isinstance(value, list) else f"({members})"
        if isinstance(value, dict):
            return f"{{{', '.join(f'{key!r}: {self.text(member, uses)}' for key, member in value.items())}}}"
        if isinstance(value, Formula):
            return f"numbers[{value.position}]"
        return repr(value) if isinstance(value, int | None) else self.constant(value)

    def _node_text(self, node: Node, uses: list[str]) -> str:
        joint = self._piece.joint
        if node in self._piece.formulas:
            return self.text(self._piece.formulas[node], uses)
        if node.op == "placeholder":
            uses.append(_name(Result(node)))
            return uses[-1]
        if node in joint.places:
            return self._member_text(joint.places[node], joint.value(node), uses)
        if node.op == "get_attr":
            return self.constant(joint.value(node))
        # A view is shared for as long as its base is the same copy, which it thus never outlives.
        bases = (*(result.node for result in joint.storage([node])), *joint.primals_shown([node]))
        key = (node, *map(self._runs.__getitem__, bases))
        if key not in self._views:
            sources: list[str] = []
            call = f"{self.constant(node.target)}({self._arguments(node, sources)})"
            name = self._views[key] = f"view_{len(self._views)}"
            self.add(f"{name} = {call}", [name], sources)
            for result in joint.storage([node]):
                self._views_of.setdefault(result, []).append(name)
        uses.append(self._views[key])
        return self._views[key]

    def _member_text(self, place: Result, value: object, uses: list[str]) -> str:
        if isinstance(value, Tensor):
            uses.append(_name(place))
            return _name(place)
        if isinstance(value, list | tuple):
            places = (Result(place.node, (*place.path, index)) for index in range(len(value)))
            return f"[{', '.join(self._member_text(*pair, uses) for pair in zip(places, value, strict=True))}]"
        return self.text(value, uses)

    def finish(self, parameters: str, *start: str) -> tuple[Any, frozenset[str]]:
        """The function, and the variables that it takes from `saved`."""
        lines: list[str] = []
        live: set[str] = set()
        for statement in reversed(self._statements):
            if dead := sorted({*statement.makes, *statement.uses} - live):
                lines.append(f"del {', '.join(dead)}")
            overwriting, shown = statement.in_place or (statement.text, frozenset())
            lines.append(overwriting if live.isdisjoint(shown) else statement.text)
            live.difference_update(statement.makes)
            live.update(statement.uses)
        body = [*start, *(f"{name} = saved.pop({name!r})" for name in sorted(live)), *reversed(lines)]
        names = dict(self._constants.values())
        exec(compile("\n    ".join([f"def run({parameters}):", *body]), "<remat plan>", "exec"), names)
        return names["run"], frozenset(live)
