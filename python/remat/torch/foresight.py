"""The plan that the back end would run, without running anything."""

from __future__ import annotations

import difflib
import inspect
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import torch
from torch import nn

from ..errors import InputError, RematError
from .capture import CapturedStep
from .options import NAMES, Options
from .planning import Planner
from .refusal import Refusal
from .report import Shortfall, StepPlan


def plan(model: Callable[..., Any], /, *inputs: Any, **keywords: Any) -> StepPlan:
    """For `model(*inputs)`, with the back end's options as keywords. Other keywords go to the model.

    If the step does not fit, the plan is false, and its report says what would help. Raises UnplannableError.
    """
    given = {name: keywords.pop(name) for name in NAMES if name in keywords}
    _reject_misspelt(model, keywords)
    options = Options.parse(given)

    @cache
    def captured(loss_only: bool) -> CapturedStep:
        return CapturedStep(model, inputs, keywords, replace(options, loss_only=loss_only), given.get("costs"))

    step = captured(options.loss_only)
    forms, planner = step.forms(options), Planner(options)
    if planner.budget.is_auto and forms.around.residents.device.is_meta:
        raise InputError('the meta device has no free memory to go by; give a budget such as "24GiB"')
    planner.budget.look_around(forms.around.residents)
    try:
        found = planner.plan(forms)[0].plan
    except Refusal as refusal:
        solver = refusal.form.solver
        leanest = solver.leanest.plan
        shortfall = Shortfall(leanest, [*_remedies(captured, options, refusal), f"budget={leanest.peak}"])
        found = StepPlan(solver.failure(refusal.budget), solver.step.usage, refusal.form.split_cost, shortfall)
    found.graph.name = step.name
    return found


def _reject_misspelt(model: Callable[..., Any], keywords: dict[str, Any]) -> None:
    """A model that takes any keywords would swallow a misspelt option, and the plan would be for another step."""
    for name in keywords:
        near = difflib.get_close_matches(name, NAMES, 1, cutoff=0.8)
        if near and name not in inspect.signature(model.forward if isinstance(model, nn.Module) else model).parameters:
            raise InputError(f"neither Remat nor the model takes {name!r}; did you mean {near[0]!r}?")


def _remedies(captured: Callable[[bool], CapturedStep], options: Options, refusal: Refusal) -> Iterator[str]:
    """The smallest sets of options with which a plan is found."""
    changes: dict[str, dict[str, Any]] = {}
    if not options.split:
        changes["split=True"] = {"split": True}
    if not options.loss_only and refusal.loss_room():
        changes["loss_only=True"] = {"loss_only": True}
    if options.optimizer is not None and not options.step_in_backward:
        changes["step_in_backward=True"] = {"step_in_backward": True}
    models = (found for found in captured(options.loss_only).reached if isinstance(found, nn.Module))
    if options.optimizer is None and (parameters := list(nn.ModuleList(models).parameters())):
        stateless = {"step_in_backward": True, "optimizer": torch.optim.SGD(parameters)}
        changes["step_in_backward=True, if the optimizer keeps no state"] = stateless

    def fits(names: tuple[str, ...]) -> bool:
        changed = replace(options, **{key: value for name in names for key, value in changes[name].items()})
        try:
            forms = captured(changed.loss_only).forms(changed)
        except RematError:
            return False
        return any(forms.probe(counts, refusal.budget).time for counts in (forms.deepest, {}))

    for size in range(1, len(changes) + 1):
        if found := [" and ".join(names) for names in itertools.combinations(changes, size) if fits(names)]:
            yield from found
            return
