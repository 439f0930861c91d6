"""What each operator of a joint graph reads, makes and runs."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

from torch import SymFloat, Tensor
from torch.fx import Node
from torch.fx.node import map_aggregate, map_arg

from ..errors import UnplannableError
from .joint import Joint, Result, results_of
from .kernel import Kernel, Operand, is_random, is_repeatable
from .scopes import scope_of
from .shapes import Numbers
from .tensors import Layout, users_line


@dataclass(frozen=True)
class Facts:
    """Of one operator."""

    kernel: int
    scope: str
    reads: tuple[Result, ...]
    primals: tuple[Node, ...]
    results: tuple[Result, ...]
    random: bool
    repeatable: bool
    # The result whose storage it takes, in a run that is the last to read it.
    overwrites: Result | None


class Operators:
    def __init__(self, joint: Joint) -> None:
        """Raises UnplannableError."""
        self._joint, shapes = joint, joint.shapes
        for node in joint.forward + joint.backward:
            if not all(shapes.knows(size) for tensor in results_of(node).values() for size in tensor.shape):
                raise depends_on_data(f"{node.target} at {users_line(node.meta.get('stack_trace'))}")
        # Like operators share a kernel. With each goes the input, if any, behind each of its operands' storages.
        self.kernels: list[tuple[Kernel, dict[int, Node]]] = []
        self._signatures: dict[str, int] = {}
        readers = (*joint.forward, *joint.backward, *joint.forward_updates, *joint.backward_updates)
        self._readers = Counter(
            r for n in (*readers, joint.module.graph.output_node()) for r in joint.storage(n.all_input_nodes)
        )
        self.facts = {node: self._facts(node) for node in joint.forward + joint.backward}

    def _facts(self, node: Node) -> Facts:
        joint = self._joint
        storages: dict[object, int] = {}
        primals: dict[int, Node] = {}

        def operand(source: Node) -> Any:
            shown = joint.primals_shown([source])
            storage = storages.setdefault(
                (joint.storage([source]), shown) if source.op != "get_attr" else source, len(storages)
            )
            # Part of an input with indices may be no valid index where the whole is.
            if shown and (shown[0] is source or getattr(joint.value(source), "is_floating_point", bool)()):
                primals[storage] = shown[0]
            return map_aggregate(joint.value(source), lambda value: self._described(value, storage))

        args: Any = map_arg(node.args, operand)
        kwargs: Any = map_arg(node.kwargs, operand)
        results = results_of(node)
        layouts = [joint.shapes.layout(tensor) for tensor in results.values()]
        overwrites = self._overwritten(node, layouts[0]) if node.meta.get("overwrites") else None
        kernel = Kernel(node.target, args, kwargs, layouts, overwrites is not None)
        position = self._signatures.setdefault(kernel.signature(), len(self.kernels))
        if position == len(self.kernels):
            self.kernels.append((kernel, primals))
        inputs = node.all_input_nodes
        return Facts(
            kernel=position,
            scope=node.meta["chunk"].scope(scope_of(node)) if "chunk" in node.meta else scope_of(node),
            reads=joint.storage(inputs),
            primals=joint.primals_shown(inputs),
            results=tuple(results),
            random=is_random(node),
            repeatable=is_repeatable(node),
            overwrites=overwrites,
        )

    def _overwritten(self, node: Node, made: Layout) -> Result | None:
        """Its first argument, if that is laid out like its result, can be made again, and is read by nothing else."""
        joint, (first, *others) = self._joint, node.all_input_nodes
        match joint.storage([first]):
            case [result] if self._readers[result] == 1 and result not in joint.storage(others):
                whole = joint.shapes.layout(results_of(result.node)[result])
                fits = joint.shapes.layout(joint.value(first)) == made and whole.storage_bytes == made.storage_bytes
                return result if fits and is_repeatable(result.node) else None
        return None

    def made_bytes(self, numbers: Numbers) -> int:
        made = [sum(numbers.resolve(layout.storage_bytes) for layout in k.results or ()) for k, _ in self.kernels]
        return sum(made[facts.kernel] for facts in self.facts.values())

    def largest_kernel(self, numbers: Numbers) -> tuple[int, Node | None]:
        """The bytes of its results and of the operands that are no inputs, and an operator that runs it."""

        def size(position: int) -> int:
            kernel, primals = self.kernels[position]
            read = {o.storage: o.layout for o in kernel.operands() if o.storage not in primals}
            layouts = [*read.values(), *(() if kernel.overwrites else kernel.results or ())]
            return sum(numbers.resolve(layout.storage_bytes) for layout in layouts)

        largest = max(range(len(self.kernels)), key=size, default=None)
        node = next((node for node, facts in self.facts.items() if facts.kernel == largest), None)
        return 0 if largest is None else size(largest), node

    def _described(self, value: object, storage: int) -> Any:
        shapes = self._joint.shapes
        if isinstance(value, Tensor):
            if not all(map(shapes.knows, (*value.shape, *value.stride()))):
                raise depends_on_data(f"a view of shape {list(value.shape)}")
            return Operand(shapes.layout(value), storage)
        # Any number will do for measuring, if it does not decide a size.
        return shapes.formula(value) if shapes.knows(value) else 0.5 if isinstance(value, SymFloat) else 1


def depends_on_data(cause: str) -> UnplannableError:
    return UnplannableError(
        f"Remat cannot hold a budget for this step: {cause} makes a size that depends on the data, so memory is "
        "not known before the step runs. Use a mask of fixed shape, or let that code run eagerly, where Remat "
        "sees its sizes: leave out fullgraph=True, or wrap it in torch.compiler.disable."
    )
