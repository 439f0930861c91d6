"""The tables that compare Remat with other ways to save memory, at their peaks."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Sequence
from functools import partial

import torch
from contenders import (
    PEAK_TOLERANCE,
    Contender,
    checkpointed,
    compiled,
    compiled_with_checkpoints,
    eager,
    planned,
    share_within,
    time_in_rounds,
    with_a_split_loss,
)
from markdown_table import print_header, print_row
from workloads import Workload, load, load_language_model

import remat


def print_uncompiled(names: Sequence[str], device: str, rounds: int) -> None:
    print_header("Model", "Eager", "Checkpoint", "Remat", "Ratio", "First call (search)")
    ratios = []
    for name, workload in _workloads(names, device):
        baseline, blocks = Contender(workload, eager), Contender(workload, checkpointed)
        ours = _Challenge(workload, blocks, inductor=False)
        time_in_rounds([baseline, *ours.contenders()], rounds)
        print_row(name, _baseline_cell(baseline), *ours.cells(baseline), ours.first_call_cell())
        ratios.append(ours.ratio(baseline))
    print()
    _print_median(ratios, "checkpointing's")


def print_compiled(names: Sequence[str], device: str, rounds: int) -> None:
    print_header("Model", "Compiled", "Checkpoint", "Remat", "Ratio", "Share", "Activation budget", "Remat", "Ratio")
    block_ratios, share_ratios = [], []
    for name, workload in _workloads(names, device):
        baseline, blocks = Contender(workload, compiled), Contender(workload, compiled_with_checkpoints)
        share, partitioned = share_within(blocks.peak, workload)
        at_blocks, at_share = (_Challenge(workload, peer, inductor=True) for peer in (blocks, partitioned))
        time_in_rounds([baseline, *at_blocks.contenders(), *at_share.contenders()], rounds)
        print_row(name, _baseline_cell(baseline), *at_blocks.cells(baseline), str(share), *at_share.cells(baseline))
        block_ratios.append(at_blocks.ratio(baseline))
        share_ratios.append(at_share.ratio(baseline))
    print()
    _print_median(block_ratios, "compiled checkpointing's")
    _print_median(share_ratios, "activation_memory_budget's")


def print_language_models(names: Sequence[str], device: str, rounds: int) -> None:
    print_header("Model", "Set-up", "Peak", "Beyond weights and gradients", "Time", "Ratio")
    for name in names:
        torch.compiler.reset()
        _print_language_model(name, load_language_model(name, device), rounds)


def _print_language_model(name: str, workload: Workload, rounds: int) -> None:
    baseline, blocks = Contender(workload, compiled), Contender(workload, compiled_with_checkpoints)
    # Inductor would compute all the pieces again at once, and so this peer is lean only if it is not compiled.
    by_hand = Contender(workload, partial(with_a_split_loss, then=checkpointed))
    compiled_by_hand = Contender(workload, partial(with_a_split_loss, then=compiled_with_checkpoints))
    at_blocks = _Challenge(workload, blocks, inductor=True)
    at_hand = _Challenge(workload, min(by_hand, compiled_by_hand, key=lambda peer: peer.peak), inductor=True)
    least = remat.torch.plan(workload.model, *workload.inputs, budget=1, inductor=True).least_budget
    assert least is not None
    leanest = Contender(workload, partial(planned, budget=least, inductor=True))
    fixed = 2 * sum(parameter.nbytes for parameter in workload.model.parameters())
    rows = {
        "Compiled": baseline,
        "Checkpoint, compiled": blocks,
        "Remat at that peak": at_blocks.ours,
        "Checkpoint and a loss split by hand": by_hand,
        "The same, compiled": compiled_by_hand,
        "Remat at the lower of those peaks": at_hand.ours,
        "Remat at its least budget": leanest,
    }
    time_in_rounds(list(filter(None, rows.values())), rounds)
    ratios = {ours.ours: ours.ratio_cell(baseline) for ours in (at_blocks, at_hand)}
    ratios[leanest] = f"{(leanest.peak - fixed) / (blocks.peak - fixed):.2f} of the memory"
    for title, row in rows.items():
        if row is None:
            print_row("", title, "no plan", "", "", "")
            continue
        time = f"{1e3 * statistics.median(row.times):.0f} ms" if row is baseline else f"{row.extra(baseline):+.0%}"
        sizes = _megabytes(row.peak), _megabytes(row.peak - fixed)
        print_row(name if row is baseline else "", title, *sizes, time, ratios.get(row, ""))


class _Challenge:
    """A peer, and Remat with that peer's peak as its budget."""

    def __init__(self, workload: Workload, peer: Contender, inductor: bool) -> None:
        self.peer = peer
        self.ours: Contender | None = None
        self.refusal = ""
        try:
            self.ours = Contender(workload, partial(planned, budget=peer.peak, inductor=inductor))
        except remat.NoPlanError as error:
            least = f", needs {_megabytes(error.least_budget)}" if error.least_budget else ""
            self.refusal = f"no plan{least}"

    def contenders(self) -> list[Contender]:
        return [self.peer, self.ours] if self.ours else [self.peer]

    def ratio(self, baseline: Contender) -> float:
        """Remat's extra time as a share of the peer's. Against a peer that adds none, it can only win or lose."""
        if not self.ours:
            return math.inf
        ours, theirs = self.ours.extra(baseline), self.peer.extra(baseline)
        if theirs <= 0:
            return 0 if ours <= theirs else math.inf
        return ours / theirs

    def ratio_cell(self, baseline: Contender) -> str:
        adds_time = self.peer.extra(baseline) > 0
        return f"{self.ratio(baseline):.2f} of the time added" if adds_time else "The peer adds none"

    def cells(self, baseline: Contender) -> list[str]:
        ours = _extra_cell(self.ours, baseline) if self.ours else self.refusal
        if self.ours and self.ours.peak > PEAK_TOLERANCE * self.peer.peak:
            ours += f" ({self.ours.peak / self.peer.peak - 1:.0%} over budget)"
        return [_extra_cell(self.peer, baseline), ours, f"{self.ratio(baseline):.2f}"]

    def first_call_cell(self) -> str:
        if not self.ours:
            return ""
        start = self.ours.clock()
        remat.solve(remat.torch.plan_of(self.ours.forward).graph, self.peer.peak, gap=0.5)
        return f"{self.ours.first_seconds:.1f} s ({self.ours.clock() - start:.1f} s)"


def _workloads(names: Sequence[str], device: str) -> Iterator[tuple[str, Workload]]:
    for name in names:
        torch.compiler.reset()
        yield name, load(name, device)


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB"


def _baseline_cell(baseline: Contender) -> str:
    return f"{_megabytes(baseline.peak)}, {1e3 * statistics.median(baseline.times):.0f} ms"


def _extra_cell(contender: Contender, baseline: Contender) -> str:
    return f"{_megabytes(contender.peak)}, {contender.extra(baseline):+.0%}"


def _print_median(ratios: Sequence[float], peers: str) -> None:
    infinite = ratios.count(math.inf)
    note = f" It is infinite for {infinite} of {len(ratios)}: no plan, or a peer that adds no time." if infinite else ""
    print(f"Remat's extra time is {statistics.median(ratios):.2f} of {peers} at the median.{note}")
