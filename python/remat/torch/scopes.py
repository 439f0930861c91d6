"""Which module each node of a traced graph belongs to."""

from __future__ import annotations

import re
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.fx import Graph, Node

# The scope of a loss that is written as a function, outside any module.
LOSS = "loss"
_MODEL = re.compile(r".*\.cell_contents|.*\.__self__|.*?G\['__import_\w+'\]\.\w+|.*?[LG]\['\w+'\]")


def _is_backward(node: Node) -> bool:
    return node.meta.get("partitioner_tag") == "is_backward"


def scope_of(node: Node) -> str:
    """The dotted path of the module that made the node, or whose gradient it computes."""
    if node.meta.get("is_loss"):
        return LOSS
    stack = node.meta.get("nn_module_stack") or node.meta.get("fwd_nn_module_stack")
    if not stack:
        # Autograd's own sums of gradients go with the part that came last.
        summed = node.target is torch.ops.aten.add.Tensor and _is_backward(node)
        return scope_of(node.all_input_nodes[-1]) if summed else ""
    source, _ = next(reversed(stack.values()))
    # Dynamo writes an expression, such as L['self'].layers[0]._modules['norm'], whose start is the model.
    within = _MODEL.sub("", source, count=1)
    return ".".join(word for word in re.findall(r"[\w -]+", within) if word not in ("_modules", "__dict__"))


def _ancestors(nodes: Iterable[Node]) -> set[Node]:
    found = set(nodes)
    pending = list(found)
    while pending:
        fresh = set(pending.pop().all_input_nodes) - found
        found |= fresh
        pending += fresh
    return found


def _is_loss(value: object) -> bool:
    return isinstance(value, Tensor) and value.dim() == 0 and value.is_floating_point()


def mark_loss(graph: Graph, forward_outputs: int) -> None:
    """Notes the nodes that lie between the last modules and a number that is returned, and their gradients."""
    returned = graph.output_node().args[0]
    assert isinstance(returned, list | tuple)
    forward = _ancestors(n for n in returned[:forward_outputs] if isinstance(n, Node) and _is_loss(n.meta.get("val")))
    in_modules = _ancestors(filter(scope_of, forward))
    if not in_modules:
        return
    loss = {node for node in forward - in_modules if node.op == "call_function"}
    # A gradient has the sequence number of the operator that it is for, but autograd's sums may have any.
    numbers = {node.meta.get("seq_nr") for node in loss}
    for node in graph.nodes:
        gradients = (source for source in node.all_input_nodes if _is_backward(source) and source.op != "placeholder")
        if _is_backward(node) and node.meta.get("seq_nr") in numbers and loss.issuperset(gradients):
            loss.add(node)
    for node in loss:
        node.meta["is_loss"] = True
