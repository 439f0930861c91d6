"""The table of what Remat costs when every batch has a new sequence length."""

from __future__ import annotations

import copy
import random
import time

import torch
from contenders import planned, step_seconds
from markdown_table import print_header, print_row
from workloads import LENGTHS_MODEL, SIZES, load, text_batch

_WARM_UPS = 4
# There are no more distinct lengths to draw at the CPU's size.
MOST_UNSEEN = 64


def _draw_lengths(usual: int, unseen: int) -> tuple[list[int], list[int]]:
    """The lengths to warm up on and those to time, of which a quarter are longer than any of the former."""
    generator = random.Random(0)
    longer = generator.sample(range(usual, usual * 3 // 2), (unseen + 3) // 4)
    shorter = generator.sample(range(usual // 2, usual), _WARM_UPS + unseen - len(longer))
    return shorter[:_WARM_UPS], generator.sample(shorter[_WARM_UPS:] + longer, unseen)


def print_lengths(device: str, unseen: int) -> None:
    torch.compiler.reset()
    model = load(LENGTHS_MODEL, device).model
    twin = copy.deepcopy(model)
    forward = planned(twin, "50%")
    print_header(f"{LENGTHS_MODEL}'s lengths", "Eager", "Remat", "Remat's slowest step", "Ratio")
    for kind, lengths in zip(("to warm up", "unseen"), _draw_lengths(SIZES[device].length, unseen), strict=True):
        theirs, ours = [], []
        for length in lengths:
            batch = [tensor.to(device) for tensor in text_batch(SIZES[device], length)]
            # Wall time includes whatever planning does in other threads or processes.
            theirs.append(step_seconds(model, model, batch, time.perf_counter))
            ours.append(step_seconds(twin, forward, batch, time.perf_counter))
        times = (f"{seconds:.2f} s" for seconds in (sum(theirs), sum(ours), max(ours)))
        print_row(f"{len(lengths)} {kind}, {min(lengths)} to {max(lengths)}", *times, f"{sum(ours) / sum(theirs):.2f}")
