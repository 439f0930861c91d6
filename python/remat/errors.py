"""What Remat raises and warns of."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import FrameType
from typing import NamedTuple

# As the core gives it: whether it is an error, line, column and message.
Finding = tuple[bool, int, int, str]


class Diagnostic(NamedTuple):
    """Lines and columns count from 1, and are 0 when the message is about no one place."""

    message: str
    file: str = ""
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        return f"{place}: {self.message}" if place else self.message


class RematError(Exception):
    pass


class InputError(RematError, ValueError):
    """A graph, a plan or a setting cannot be read."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics) or [Diagnostic(message)]


class InvalidPlanError(InputError):
    """A plan can be read, but breaks a rule."""


class NoPlanError(RematError):
    """No plan was found within the budget."""

    def __init__(self, message: str, least_budget: int | None = None, module: str | None = None) -> None:
        super().__init__(message)
        self.least_budget = least_budget
        """The least budget, in bytes, for which a plan was found."""
        self.module = module
        """The scope of the operator that sets it."""


class UnplannableError(RematError):
    """No budget can be held for a PyTorch step, whatever its size."""


class InputWarning(UserWarning):
    """Something was assumed in order to read a graph, a plan or a setting."""


def report(findings: Iterable[Finding], file: str = "", placed: bool = True) -> None:
    """Warns of the core's warnings, and raises its errors. Places mean nothing in text that we wrote."""
    errors = []
    for is_error, line, column, message in findings:
        diagnostic = Diagnostic(message, file, line, column) if placed else Diagnostic(message)
        if is_error:
            errors.append(diagnostic)
        else:
            warnings.warn(str(diagnostic), InputWarning, stacklevel=_caller_level())
    if errors:
        raise InputError("\n".join(map(str, errors)), errors)


def _caller_level() -> int:
    """Python shows a warning once for each place, which must thus be the user's own line."""
    level = 1
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and Path(frame.f_code.co_filename).is_relative_to(Path(__file__).parent):
        frame, level = frame.f_back, level + 1
    return level
