"""Cutting a graph at the operators from outside PyTorch, for one whose backward pass cannot be traced."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from torch.fx import GraphModule, Interpreter, Node
from torch.fx.passes.split_module import split_module

from .internals import Function, as_traced, namespace_of

_OWN = (None, "aten", "prims", "higher_order")


def is_foreign(node: Node) -> bool:
    return node.op == "call_function" and namespace_of(node.target) not in _OWN


def split_at_foreign(
    module: GraphModule, args: Sequence[object], compile: Callable[[GraphModule, Sequence[object]], Function]
) -> Function:
    """The graph with those operators run eagerly, and what lies between them compiled."""
    parts: dict[Node, int] = {}
    passed = 0
    for node in module.graph.nodes:
        parts[node] = 2 * passed + is_foreign(node)
        passed += is_foreign(node)
    whole = split_module(module, module, parts.__getitem__)
    mode, fakes = as_traced(args)
    compiled: dict[str, Function] = {}

    class Compiler(Interpreter):
        def call_module(self, target: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            part = self.fetch_attr(target)
            with mode:
                value = part(*args)
            if not any(map(is_foreign, part.graph.nodes)):
                compiled[target] = _with_any_output(part, args, compile)
            return value

    Compiler(whole).run(*fakes)
    for name, function in compiled.items():
        delattr(whole, name)
        setattr(whole, name, function)
    return whole.forward


def _with_any_output(
    part: GraphModule, args: Sequence[object], compile: Callable[[GraphModule, Sequence[object]], Function]
) -> Function:
    """AOTAutograd wants a tuple, which a part with one output does not return."""
    output = part.graph.output_node()
    if isinstance(output.args[0], tuple | list):
        return compile(part, args)
    output.args = ((output.args[0],),)
    part.recompile()
    function = compile(part, args)
    return lambda *given: function(*given)[0]
