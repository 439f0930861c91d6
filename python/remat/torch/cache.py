"""Measured costs and plans, kept in memory and on disk. An entry that cannot be read is made again."""

from __future__ import annotations

import hashlib
import json
import os
import uuid
import warnings
from collections import OrderedDict
from collections.abc import Hashable
from pathlib import Path
from typing import Any, Generic, TypeVar

# It is part of every path, so entries of other versions are never read.
_VERSION = 2

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")


class Recent(Generic[_Key, _Value]):
    """Forgets what was used longest ago."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._entries: OrderedDict[_Key, _Value] = OrderedDict()

    def get(self, key: _Key) -> _Value | None:
        if key in self._entries:
            self._entries.move_to_end(key)
        return self._entries.get(key)

    def put(self, key: _Key, value: _Value) -> None:
        self._entries.pop(key, None)
        self._entries[key] = value
        if len(self._entries) > self._most:
            self._entries.popitem(last=False)

    def clear(self) -> None:
        self._entries.clear()

    def latest_first(self) -> list[_Value]:
        return list(reversed(self._entries.values()))


def _path(kind: str, key: str) -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "remat" / "torch"
    folder = Path(os.environ.get("REMAT_CACHE") or usual)
    return folder / f"{kind}-v{_VERSION}" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"


def load(kind: str, key: str) -> Any:
    try:
        return json.loads(_path(kind, key).read_bytes())
    except (OSError, ValueError):
        return None


def store(kind: str, key: str, value: object) -> None:
    path = _path(kind, key)
    # Other processes, such as the ranks of one job, must never see half an entry.
    draft = path.with_suffix(f".{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps(value), encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        message = f"Remat cannot cache {kind} in {path.parent} ({error.strerror}); set REMAT_CACHE"
        warnings.warn(message, stacklevel=1)
