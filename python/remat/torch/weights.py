"""Which operators read which of a step's inputs, so that a pipeline stage holds only its own."""

from __future__ import annotations

from torch import Tensor
from torch.fx import Node

from .joint import Joint
from .tensors import storage_key, total_bytes


class Weights:
    """Parameters, buffers and inputs that share storage are one weight."""

    def __init__(self, joint: Joint) -> None:
        self._joint = joint
        read = {primal for node in joint.forward + joint.backward for primal in joint.primals_read(node)}
        groups: dict[int, list[Node]] = {}
        for primal in joint.primals:
            if primal in read and isinstance(tensor := joint.value(primal), Tensor):
                groups.setdefault(storage_key(tensor), []).append(primal)
        self.sizes = [total_bytes(map(joint.value, group)) for group in groups.values()]
        self._positions = {primal: position for position, group in enumerate(groups.values()) for primal in group}

    def read_by(self, node: Node) -> list[int]:
        return [self._positions[primal] for primal in self._joint.primals_read(node) if primal in self._positions]
