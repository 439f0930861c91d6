"""The back end of torch.compile. A step is planned when it is called, and its shapes are known."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from contextvars import ContextVar
from functools import partial
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor
from torch.fx import GraphModule

from ..errors import InputError, RematError, UnplannableError
from . import internals
from .call import Call
from .device import tracing_settings
from .foreign import is_foreign, split_at_foreign
from .history import History
from .internals import Function
from .options import Options
from .reach import reach
from .report import StepPlan
from .trace import trace

_entries = itertools.count()
_histories: WeakKeyDictionary[object, History] = WeakKeyDictionary()
_current: ContextVar[Call | None] = ContextVar("call", default=None)


def backend(module: GraphModule, args: Sequence[object], options: Mapping[str, Any] | None = None) -> Function:
    internals.guard_settings()
    ends_at = internals.break_after(module)
    whole_of = None if ends_at else internals.traced_code().co_name
    inductor = Options.parse(options).inductor

    def compile(part: GraphModule, inputs: Sequence[object]) -> Function:
        traced = trace(part, inputs, inductor)
        # Inductor's guards count only while Dynamo is tracing.
        traced.variants.unsplit.compile()

        def run(*given: Any) -> Any:
            call = _current.get()
            assert call is not None
            return call.run_piece(traced, given, part is module and whole_of == call.entry, ends_at)

        return run

    try:
        with suppress(UnplannableError) if any(map(is_foreign, module.graph.nodes)) else nullcontext():
            return compile(module, args)
        return split_at_foreign(module, args, compile)
    except RematError as error:
        # It waits for the call. Here Dynamo would wrap it, or swallow it and run the graph eagerly.
        return partial(_raise, error.with_traceback(None))


def _raise(error: Exception, *_: object) -> None:
    raise error


def entry_to(function: Function, loss_only: bool = False) -> Function:
    """A function of its own, which Dynamo traces first. If that gives one graph, the graph is the whole call."""

    def entry(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        return _loss_alone(result) if loss_only and torch.is_grad_enabled() else result

    # Dynamo keeps its graphs with a function's code, and the shapes that it has seen under the code's name.
    code = entry.__code__.replace(co_name=f"remat_entry_{next(_entries)}")
    return FunctionType(code, entry.__globals__, closure=entry.__closure__)


def _loss_alone(result: Any) -> Any:
    if isinstance(result, Mapping) and result.get("loss") is not None:
        kind: Any = type(result)
        return kind(loss=result["loss"])
    if isinstance(result, tuple | list) and result and isinstance(result[0], Tensor) and result[0].dim() == 0:
        return (result[0],)
    return result


def _wrap(
    context: object, function: Function, given: Mapping[str, Any], compile: Callable[[Function], Function]
) -> Function:
    if "mode" in given:
        raise InputError(f'Remat has no mode {given["mode"]!r}; it takes options={{"budget": "6GiB"}}')
    if context not in _histories:
        _histories[context] = History(Options.parse(given.get("options")))
    history = _histories[context]
    entry = entry_to(function, history.options.loss_only)
    compiled = compile(entry)

    def call(*args: Any, **kwargs: Any) -> Any:
        if internals.is_forced_eager():
            return function(*args, **kwargs)
        # Within another call, it is a part of that step.
        if _current.get():
            return compiled(*args, **kwargs)
        current = Call(history, entry.__code__.co_name, reach(function, args, kwargs))
        internals.guarded.settings = tracing_settings()
        token = _current.set(current)
        try:
            with internals.tracing_widely():
                return current.run(lambda: compiled(*args, **kwargs))
        finally:
            _current.reset(token)

    return call


internals.wrap_compiled_functions(backend, _wrap)


def plan_of(compiled: object) -> StepPlan:
    """The plan of the latest training step of what torch.compile returned, or else of its latest step."""
    context = internals.context_of(compiled)
    plans = _histories[context].plans if context is not None and context in _histories else {}
    if not plans:
        raise RematError('There is no plan yet: pass what torch.compile(backend="remat") gave, after a call.')
    return plans[max(plans)]
