"""PyTorch models: capturing a training step as a graph, and the plans of `torch.compile(backend="remat")`."""

from .backend import plan_of
from .capture import capture
from .foresight import plan
from .report import StepPlan
from .roofline import Roofline

__all__ = ["Roofline", "StepPlan", "capture", "plan", "plan_of"]
