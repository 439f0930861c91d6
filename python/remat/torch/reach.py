"""Finding the models and tensors behind a function, its arguments and its result."""

from __future__ import annotations

import dis
import functools
import inspect
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from types import CellType, CodeType
from typing import Any

from torch import Tensor, nn

_DEEPEST = 6
# A longer list that a function names is data, and would be slow to search at each call.
_MOST_MODELS = 64


def reach(function: object, *values: object) -> list[object]:
    """The models and devices that a function names, and the models and tensors within its arguments."""
    found = {id(value): value for value in _within(values, _DEEPEST, set())}
    found |= {id(model): model for model in _named_by(function, frozenset(), _DEEPEST, set())}
    return list(found.values())


def tensors_within(value: object) -> list[Tensor]:
    return [found for found in _within(value, _DEEPEST, set()) if isinstance(found, Tensor)]


def _within(value: object, depth: int, seen: set[int]) -> Iterator[object]:
    if id(value) in seen or depth < 0:
        return
    seen.add(id(value))
    if isinstance(value, Tensor | nn.Module):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for member in value.values() if isinstance(value, Mapping) else value:
            yield from _within(member, depth - 1, seen)
    elif _is_record(value):
        for member in vars(value).values():
            yield from _within(member, depth - 1, seen)


def _is_record(value: object) -> bool:
    """An object such as a cache of keys and values. One that has a model, such as a trainer, has much else."""
    members = getattr(value, "__dict__", None)
    if not isinstance(members, dict) or inspect.ismodule(value) or inspect.isroutine(value):
        return False
    return not any(isinstance(member, nn.Module) for member in members.values())


def _named_by(value: Any, names: frozenset[str], depth: int, seen: set[int]) -> Iterator[object]:
    """Follows a function's variables, and those of their attributes whose `names` it mentions."""
    if id(value) in seen or depth < 0:
        return
    seen.add(id(value))
    members: Iterable[object] = ()
    if isinstance(value, Tensor):
        # It may be a whole data set, which counts only as far as it is read. But it shows the device.
        yield value if isinstance(value, nn.Parameter) else value.device
    elif isinstance(value, nn.Module):
        yield value
    elif inspect.ismethod(value):
        names = _names_in(getattr(value.__func__, "__code__", None))
        members = [value.__self__] if isinstance(value.__self__, nn.Module) else [value.__self__, value.__func__]
    elif isinstance(value, functools.partial):
        members = [value.func, *value.args, *value.keywords.values()]
    elif inspect.isfunction(value):
        names = _names_in(value.__code__)
        named = (value.__globals__.get(name) for name in _names_in(value.__code__, "LOAD_GLOBAL"))
        own = [v for v in named if not inspect.isfunction(v) or v.__globals__ is value.__globals__]
        cells = (cell.cell_contents for cell in value.__closure__ or () if _is_filled(cell))
        members = [*cells, *own, *(value.__defaults__ or ())]
    elif isinstance(value, dict | list | tuple):
        members = islice(value.values() if isinstance(value, dict) else value, _MOST_MODELS)
    elif not inspect.ismodule(value) and isinstance(attributes := getattr(value, "__dict__", None), dict):
        names |= _names_in(getattr(getattr(type(value), "__call__", None), "__code__", None))  # noqa: B004
        members = (attributes[name] for name in names if name in attributes)
    for member in members:
        yield from _named_by(member, names, depth - 1, seen)


@functools.lru_cache(256)
def _names_in(code: CodeType | None, *loads: str) -> frozenset[str]:
    """The attributes that code reads, or else what it loads with these instructions."""
    if code is None:
        return frozenset()
    wanted = loads or ("LOAD_ATTR", "LOAD_METHOD")
    own = frozenset(step.argval for step in dis.get_instructions(code) if step.opname in wanted)
    return own.union(*(_names_in(inner, *loads) for inner in code.co_consts if isinstance(inner, CodeType)))


def _is_filled(cell: CellType) -> bool:
    return cell != CellType()
