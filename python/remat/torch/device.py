"""The device whose memory a budget is about."""

from __future__ import annotations

import os
import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from torch.backends import cuda, cudnn, mkldnn

from ..errors import UnplannableError

_KIB, _MIB = 2**10, 2**20
_CUDA_BLOCK = 512
# The forward pass, the backward pass and the measurements each have a thread, and so their own workspaces.
_CUDA_THREADS = 3
_CONTAINER = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Device:
    place: torch.device

    @staticmethod
    def among(places: Iterable[torch.device]) -> Device:
        """The accelerator if there is one. Raises UnplannableError for what Remat would count wrongly."""
        accelerators = sorted({place for place in places if place.type != "cpu"}, key=str)
        if unknown := [place.type for place in accelerators if place.type not in ("cuda", "meta")]:
            raise UnplannableError(
                f"Remat cannot hold a budget on {unknown[0]}, where it cannot measure kernels' memory or draw "
                "random numbers again. It supports the CPU and CUDA."
            )
        if len(accelerators) > 1:
            raise UnplannableError(
                f"A budget is for one device, but this step uses {' and '.join(map(str, accelerators))}. "
                "Use a process for each, or compile each device's part with a budget of its own."
            )
        return Device(accelerators[0] if accelerators else torch.device("cpu"))

    @cached_property
    def is_cuda(self) -> bool:
        return self.place.type == "cuda"

    @cached_property
    def is_meta(self) -> bool:
        return self.place.type == "meta"

    def counted(self, size: int, place: torch.device | None = None) -> int:
        """The most that an allocation takes from the budget."""
        # A model on the meta device is traced as if it were elsewhere.
        if place is not None and place != self.place and not self.is_meta:
            if place.type == "cpu":
                return 0
            Device.among([place, self.place])
            raise UnplannableError(
                f"Remat found no model or input on {place} when the call began, and so holds the budget on the CPU. "
                "Move them there before the call."
            )
        if not self.is_cuda:
            return size
        rounded = -(-size // _CUDA_BLOCK) * _CUDA_BLOCK
        # The allocator hands out a large block whole, unless more than 1 MiB would be left.
        return rounded + _MIB if rounded > _MIB and not self._splits_finely else rounded

    @cached_property
    def _splits_finely(self) -> bool:
        settings = os.environ.get("PYTORCH_CUDA_ALLOC_CONF") or os.environ.get("PYTORCH_ALLOC_CONF", "")
        return "expandable_segments:True" in settings.replace(" ", "")

    def workspace_bytes(self) -> int:
        """What cuBLAS and cuBLASLt take from PyTorch's allocator at their first use, and keep."""
        if not self.is_cuda or not torch.cuda.is_available():
            return 0
        chosen = re.findall(r":(\d+):(\d+)", os.environ.get("CUBLAS_WORKSPACE_CONFIG", ""))
        usual = 32 * _MIB if torch.cuda.get_device_capability(self.place)[0] >= 9 else 8320 * _KIB
        cublas = sum(int(size) * int(count) * _KIB for size, count in chosen) if chosen else usual
        light = int(os.environ.get("CUBLASLT_WORKSPACE_SIZE", "1024")) * _KIB
        return _CUDA_THREADS * (self.counted(cublas) + self.counted(light))

    def free_bytes(self) -> int:
        if self.is_cuda:
            cached = torch.cuda.memory_reserved(self.place) - torch.cuda.memory_allocated(self.place)
            return torch.cuda.mem_get_info(self.place)[0] + cached
        import psutil

        free = min(psutil.virtual_memory().available, _left_in_container())
        return int(free) // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))

    def kernel_settings(self) -> str:
        """Whatever decides, besides its arguments, which kernel an operator runs."""
        settings: list[object] = [torch.__version__, torch.are_deterministic_algorithms_enabled()]
        if self.is_cuda:
            settings += [torch.cuda.is_available() and torch.cuda.get_device_name(self.place)]
            settings += [cudnn.enabled, cudnn.benchmark, cudnn.deterministic]
            settings += [uses_tf32(kind) for kind in ("matmul", "conv", "rnn")]
        else:
            settings += [platform.machine(), torch.backends.cpu.get_cpu_capability(), torch.get_num_threads()]
            settings += [mkldnn.enabled, *(getattr(mkldnn, kind).fp32_precision for kind in ("matmul", "conv", "rnn"))]
        return repr(settings)


def tracing_settings() -> str:
    """What decides which operators a call is traced into, and Dynamo does not watch."""
    attention = cuda.flash_sdp_enabled(), cuda.mem_efficient_sdp_enabled(), cuda.cudnn_sdp_enabled()
    return repr((*attention, cuda.math_sdp_enabled(), cudnn.enabled, mkldnn.enabled))


def uses_tf32(kind: str) -> bool:
    """The older switches set these too, but raise an error when they are read after these were set."""
    return bool(getattr(cuda if kind == "matmul" else cudnn, kind).fp32_precision == "tf32")


def generator_of(place: torch.device) -> torch.Generator:
    """The one that an operator on this device draws from, whichever device is the current one."""
    return torch.cuda.default_generators[place.index] if place.type == "cuda" else torch.default_generator


def _left_in_container() -> float:
    """psutil reports the whole machine, of which a container may use only a part."""
    try:
        limit = int((_CONTAINER / "memory.max").read_text())
        used = dict(line.split() for line in (_CONTAINER / "memory.stat").read_text().splitlines())
    except (OSError, ValueError):
        return float("inf")
    return limit - int(used["anon"]) - int(used["shmem"])
