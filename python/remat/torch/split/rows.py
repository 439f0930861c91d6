"""Along which dimensions each of PyTorch's operators works row by row."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.fx import Node

from ..internals import OpOverload
from ..kernel import argument, is_random, is_repeatable
from ..sizes import Extent, difference, quotient, shape_of

PRODUCTS = {"mm", "addmm", "bmm", "baddbmm"}
RESHAPES = {"view", "_unsafe_view", "squeeze", "unsqueeze"}
# Their `start` and `end` may leave out rows, as a shift of the labels does.
SLICES = {"slice", "slice_backward", "slice_scatter"}
# With a `reduction`, they are the sum or mean of a loss for each element.
ELEMENT_LOSSES = {
    *("mse_loss", "smooth_l1_loss", "huber_loss", "soft_margin_loss"),
    *("binary_cross_entropy", "binary_cross_entropy_with_logits"),
}
NLL_LOSSES = {"nll_loss_forward", "nll_loss2d_forward"}
NO_REDUCTION, MEAN, SUM = range(3)

# These lack PyTorch's tag for it.
_POINTWISE = {
    *("_to_copy", "convert_element_type", "clone", "copy", "alias", "detach", "expand", "fill", "masked_fill"),
    *("zeros_like", "ones_like", "full_like", "empty_like", "zeros", "ones", "full", "fma", "where", "rsub"),
    *("log_sigmoid_forward", "log_sigmoid_backward", "softplus_backward", "elu_backward", "leaky_relu_backward"),
    *("hardtanh_backward", "hardswish", "hardswish_backward", "hardsigmoid_backward", "mish_backward"),
}
# They mix elements only along their `dim`, which a result may lack.
_ALONG_DIM = {
    *("_softmax", "_log_softmax", "_safe_softmax", "_softmax_backward_data", "_log_softmax_backward_data"),
    *("logsumexp", "amax", "amin", "max", "min", "argmax", "argmin", "mean", "var", "var_mean", "std", "prod"),
    *("any", "all", "linalg_vector_norm", "cumsum", "topk", "sort", "gather", "scatter", "scatter_add", "sum"),
    *("cat", "split", "split_with_sizes", "select", "select_backward", "select_scatter", "glu", "glu_backward"),
    *SLICES,
}
_NORMS = {"native_layer_norm", "native_layer_norm_backward", "_fused_rms_norm", "_fused_rms_norm_backward"}


class Axis(NamedTuple):
    """Where a tensor has a region's rows. Dimension `dim` is `outer` runs of them, with `inner` elements in each row.

    Against the tensor that the region grew from, it lacks `head` rows at the start and `tail` at the end.
    """

    dim: int
    outer: Extent = 1
    inner: Extent = 1
    head: int = 0
    tail: int = 0


class Cut(NamedTuple):
    """How a node runs on some of the rows. It reads other operands whole, and a result without an axis is a sum."""

    operands: dict[Node, Axis]
    results: Sequence[Axis | None]


# As in einsum, dimensions with one label run together, and one that a result lacks is summed. None cannot be cut.
_Labels = Sequence[int | None]
_Signature = tuple[list[tuple[Node, _Labels]], list[_Labels]]


def kind_of(node: Node) -> str:
    """The name of one of PyTorch's own operators, without its overload."""
    own = isinstance(node.target, OpOverload) and node.target.namespace in ("aten", "prims")
    return node.target.__name__.partition(".")[0] if own else ""  # type: ignore[union-attr]


def values_of(node: Node) -> list[Any]:
    value = node.meta.get("val")
    return list(value) if isinstance(value, list | tuple) else [value]


def cut_along(node: Node, known: Node | int, axis: Axis) -> Cut | None:
    """`known` has the axis: an operand, or the position of a result. None if rows are mixed, or numbers drawn."""
    kind = kind_of(node)
    if not kind or is_random(node) or not is_repeatable(node):
        return None
    if kind in RESHAPES:
        return _reshaped(node, known, axis)
    if kind in SLICES and axis.dim == argument(node, "dim") % node.meta["val"].dim():
        return _trimmed(node, known, axis)
    rule = _rule_for(node, kind)
    return _labelled(node, rule(node), known, axis) if rule else None


def _reshaped(node: Node, known: Node | int, axis: Axis) -> Cut | None:
    source = _operands(node)[0]
    given, other = (shape_of(n.meta["val"]) for n in ((source, node) if known is source else (node, source)))
    before, after = math.prod(given[: axis.dim]) * axis.outer, math.prod(given[axis.dim + 1 :]) * axis.inner
    for dim in range(len(other)):
        outer, inner = quotient(before, other[:dim]), quotient(after, other[dim + 1 :])
        if outer is not None and inner is not None:
            found = axis._replace(dim=dim, outer=outer, inner=inner)
            return Cut({source: axis}, [found]) if known is source else Cut({source: found}, [axis])
    return None


def _trimmed(node: Node, known: Node | int, axis: Axis) -> Cut | None:
    operands, takes = _operands(node), kind_of(node) == "slice"
    short, long = (node, operands[0]) if takes else (operands[-1], node)
    lengths = [shape_of(n.meta["val"])[axis.dim] for n in (long, short)]
    start, lost = argument(node, "start") or 0, difference(*lengths)
    if (axis.outer, axis.inner, argument(node, "step")) != (1, 1, 1) or not isinstance(start, int):
        return None
    head = start if start >= 0 else lengths[0] + start
    if not (isinstance(head, int) and isinstance(lost, int) and 0 <= head <= lost):
        return None
    sign = -1 if (known if isinstance(known, Node) else node) is short else 1
    other = axis._replace(head=axis.head + sign * head, tail=axis.tail + sign * (lost - head))
    of_short, of_long = (axis, other) if sign < 0 else (other, axis)
    axes = {n: of_short if n is short else of_long for n in operands}
    return Cut(axes, [of_short if takes else of_long])


def _labelled(node: Node, signature: _Signature, known: Node | int, axis: Axis) -> Cut | None:
    operands, results = signature
    labels = results[known] if isinstance(known, int) else next((ls for n, ls in operands if n is known), None)
    if not labels or (label := labels[axis.dim]) is None:
        return None
    length = shape_of(values_of(node)[known] if isinstance(known, int) else known.meta["val"])[axis.dim]
    values = [*(operand.meta["val"] for operand, _ in operands), *values_of(node)]
    every = [*(labels for _, labels in operands), *results]
    axes = [axis._replace(dim=labels.index(label)) if label in labels else None for labels in every]
    if any(found and difference(shape_of(v)[found.dim], length) != 0 for v, found in zip(values, axes, strict=True)):
        return None
    read = set(zip((operand for operand, _ in operands), axes, strict=False))
    # One tensor may stand twice, as in a product with itself.
    if len(read) > len(dict(read)):
        return None
    return Cut({n: found for (n, _), found in zip(operands, axes, strict=False) if found}, axes[len(operands) :])


def _rule_for(node: Node, kind: str) -> Callable[[Node], _Signature] | None:
    if kind in ELEMENT_LOSSES or kind in NLL_LOSSES or kind.removesuffix("_backward") in ELEMENT_LOSSES:
        # The gradient of a sum does not depend on the number of rows.
        allowed = (NO_REDUCTION, SUM) if kind.endswith("_backward") else (NO_REDUCTION,)
        return None if argument(node, "reduction") not in allowed else _nll if kind in NLL_LOSSES else _pointwise
    if kind in _POINTWISE or torch.Tag.pointwise in node.target.tags:  # type: ignore[union-attr]
        return _pointwise
    if kind in ("nll_loss_backward", "nll_loss2d_backward"):
        return _nll
    if kind in ("t", "transpose", "permute"):
        return _permutation
    return _along_dim if kind in _ALONG_DIM else _product if kind in PRODUCTS else _norm if kind in _NORMS else None


def _operands(node: Node) -> list[Node]:
    return [source for source in node.all_input_nodes if isinstance(source.meta.get("val"), Tensor)]


def _shape(value: Any) -> list[Extent]:
    tensor = value.meta["val"] if isinstance(value, Node) else value
    return [] if tensor is None else shape_of(tensor)


def _rank(value: Any) -> int:
    return len(_shape(value))


def _broadcast(value: Any, labels: _Labels) -> _Labels:
    ends = zip(labels[len(labels) - _rank(value) :], _shape(value), strict=True)
    return [None if size == 1 else label for label, size in ends]


def _pointwise(node: Node) -> _Signature:
    labels = range(max(map(_rank, [*_operands(node), *values_of(node)])))
    return [(n, _broadcast(n, labels)) for n in _operands(node)], [_broadcast(v, labels) for v in values_of(node)]


def _along_dim(node: Node) -> _Signature:
    rank = max(map(_rank, [*_operands(node), *values_of(node)]))
    given = argument(node, "dim")
    dims = {dim % max(rank, 1) for dim in ([given] if isinstance(given, int) else given or range(rank))}
    mixed = [None if dim in dims else dim for dim in range(rank)]

    def labels(value: Any) -> _Labels:
        return mixed if _rank(value) == rank else [dim for dim in mixed if dim is not None][: _rank(value)]

    operands = [(n, range(rank) if kind_of(node) == "sum" else labels(n)) for n in _operands(node)]
    return operands, list(map(labels, values_of(node)))


def _permutation(node: Node) -> _Signature:
    source = _operands(node)[0]
    order = list(range(_rank(source)))
    if kind_of(node) == "permute":
        order = [order[dim] for dim in argument(node, "dims")]
    else:
        first, second = (0, -1) if kind_of(node) == "t" else (argument(node, "dim0"), argument(node, "dim1"))
        order[first], order[second] = order[second], order[first]
    return [(source, range(len(order)))], [order]


def _product(node: Node) -> _Signature:
    """The right side's columns are a weight's, and no rows. A bias must not be added once for each part of a sum."""
    tensors: Any = node.args
    *bias, left, right = tensors
    batch, inner = [0] if _rank(node) == 3 else [], None if bias else 2
    made = [*batch, 1, None]
    return [*((b, _broadcast(b, made)) for b in bias), (left, [*batch, 1, inner]), (right, [*batch, inner, None])], [
        made
    ]


def _nll(node: Node) -> _Signature:
    """The total weight is an operand of the backward pass, and so a mean still divides by that of all the rows."""
    scores, target = argument(node, "self"), argument(node, "target")
    rows = list(range(_rank(target)))
    classes = [*rows[:1], None, *rows[1:]]
    operands = [(scores, classes), (target, rows)]
    if kind_of(node) in NLL_LOSSES:
        return operands, [rows, []]  # type: ignore[return-value]
    gradient = argument(node, "grad_output")
    return [(gradient, rows if argument(node, "reduction") == NO_REDUCTION else []), *operands], [classes]  # type: ignore[list-item]


def _norm(node: Node) -> _Signature:
    rank = _rank(argument(node, "input"))
    rows = rank - len(argument(node, "normalized_shape"))
    labels = [*range(rows), *[None] * (rank - rows)]
    return [(n, _broadcast(n, labels)) for n in _operands(node)], [_broadcast(v, labels) for v in values_of(node)]
