"""The forms in which one of Dynamo's graphs can run: as it is, or with some of its regions split."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Sequence
from contextlib import nullcontext

from torch.fx import GraphModule

from . import fusion
from .cache import Recent
from .editor import copy_graph, fake_mode_of
from .internals import unguarded
from .joint import Joint
from .piece import Piece
from .program import Programs
from .shapes import Symbols
from .sizes import Sizes
from .split.families import Counts, Family, Splitter

# Inductor may index with 32 bits, and Dynamo does not check the sizes that it compiled a chunk for.
_MOST_FUSED_BYTES = 2**32


class Variant:
    def __init__(self, piece: Piece, counts: Counts) -> None:
        self.piece, self.programs, self.counts = piece, Programs(piece), counts
        self._groups = [k.target for k, _ in piece.kernels if isinstance(k.target, fusion.Fused)]

    def compile(self) -> None:
        with unguarded(fake_mode_of(self.piece.joint.module)) if self.counts else nullcontext():
            for group in self._groups:
                group.compile()

    def admits(self, symbols: Symbols) -> bool:
        """Whether its chunks suit a call, which may have other sizes than the one that it was made for."""
        if not symbols:
            return True
        sizes, most = Sizes(symbols), _MOST_FUSED_BYTES if self._groups else float("inf")
        return all(f.has_rows_for(n, sizes) and f.widest_bytes(sizes) < n * most for f, n in self.counts.items())


class Variants:
    """All have the same inputs and outputs, and hand their gradients over in the same order."""

    def __init__(self, module: GraphModule, forward_outputs: int | None, inductor: bool) -> None:
        """Raises UnplannableError."""
        self._forward_outputs, self._inductor = forward_outputs, inductor
        self._groups: dict[str, fusion.Fused] = {}
        self._splitter: Splitter | None = None
        self._split: Recent[Hashable, Variant] = Recent(12)
        saved = Joint(module, forward_outputs).saved()
        if inductor:
            fusion.prepare(module, forward_outputs)
        self._unfused = copy_graph(module) if inductor else module
        self.unsplit = Variant(Piece(self._fused(module), saved), {})

    def _fused(self, module: GraphModule) -> Joint:
        if self._inductor:
            fusion.fuse(module, self._forward_outputs, self._groups)
        return Joint(module, self._forward_outputs)

    def families(self, symbols: Symbols) -> Sequence[Family]:
        if self._splitter is None:
            self._splitter = Splitter(self._unfused, self._forward_outputs, Sizes(symbols))
        return self._splitter.families

    def split(self, counts: Counts, symbols: Symbols) -> Variant:
        """`counts` may also have families of other graphs."""
        own = {family: counts[family] for family in self.families(symbols) if family in counts} if counts else {}
        if not own:
            return self.unsplit
        variant = self._split.get(key := tuple(own.items()))
        if variant is None:
            self._split.put(key, variant := self._rewritten(own, Sizes(symbols)))
        return variant

    def _rewritten(self, counts: Counts, sizes: Sizes) -> Variant:
        assert self._splitter is not None
        with unguarded(fake_mode_of(self._unfused)):
            try:
                module = self._splitter.split(counts, sizes)
            except RuntimeError as error:
                # PyTorch refuses some operator on a chunk's shapes. The step may still fit as it is.
                warnings.warn(
                    f"Remat could not split this step, and plans it whole: {error}", RuntimeWarning, stacklevel=1
                )
                return self.unsplit
            return Variant(Piece(self._fused(module), (), self.unsplit.piece.handovers), counts)
