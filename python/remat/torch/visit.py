"""One entry of a step into one of Dynamo's graphs, which may run as any of its variants."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from torch import Tensor

from .costs import Meter
from .internals import storage_key
from .kernel import Cost
from .shapes import Numbers
from .sizes import Sizes
from .split.families import Counts, Family
from .tape import Block, Run, target_of
from .variants import Variant, Variants


class Visit:
    def __init__(
        self, variants: Variants, args: Sequence[Any], inputs: Sequence[Any], block_of: Callable[[Tensor], Block | None]
    ) -> None:
        """`args` are Dynamo's, and `inputs` those of the joint graph."""
        piece = variants.unsplit.piece
        self.variants, self.symbols = variants, piece.joint.shapes.symbols(inputs)
        self.sizes = Sizes(self.symbols)
        self.targets = {position: target_of(args[index]) for position, index in piece.arguments.items()}
        self._numbers: dict[Variant, Numbers] = {}
        self._tensors = {place: value for place, value in enumerate(inputs) if isinstance(value, Tensor)}
        self._inputs = {place: block_of(tensor) or storage_key(tensor) for place, tensor in self._tensors.items()}

    def let_go(self) -> None:
        """Of the inputs that the step has made, which must be freed in their time."""
        self._tensors = {place: t for place, t in self._tensors.items() if not isinstance(self._inputs[place], Block)}

    def numbers(self, variant: Variant) -> Numbers:
        if variant not in self._numbers:
            self._numbers[variant] = variant.piece.joint.shapes.numbers(self.symbols)
        return self._numbers[variant]

    def measure(self, variant: Variant, meter: Meter, afresh: bool) -> Run:
        piece = variant.piece
        if meter.measures:
            variant.compile()
        real = {piece.joint.primals[place]: tensor for place, tensor in self._tensors.items()}
        run = self.run(variant, ())
        run.costs = meter.piece_costs(piece, run.numbers, real, afresh)
        return run

    def run(self, variant: Variant, costs: Sequence[Cost]) -> Run:
        joint = variant.piece.joint
        inputs = {joint.primals[place]: given for place, given in self._inputs.items()}
        return Run(variant.piece, self.numbers(variant), costs, inputs, self.targets)


def deepest_of(visits: Iterable[Visit]) -> Counts:
    """With each region split as finely as is of use. A graph that is entered twice has the count that suits both."""
    counts: dict[Family, int] = {}
    for visit in visits:
        for family in visit.variants.families(visit.symbols):
            most = family.most_chunks(visit.sizes)
            counts[family] = min(most, counts.get(family, most))
    return {family: count for family, count in counts.items() if count > 1}
