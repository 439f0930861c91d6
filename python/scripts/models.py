"""Models for the gallery, the benchmark and the tests, where no library has one."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint


class Block(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.dropout = nn.Dropout(dropout)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 4 * width),
            nn.GELU(),
            nn.Linear(4 * width, width),
            nn.Dropout(dropout),
        )

    def forward(self, x: Tensor) -> Any:
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        rate = self.dropout.p if self.training else 0.0
        mixed = functional.scaled_dot_product_attention(q, k, v, dropout_p=rate, is_causal=True)
        x = x + self.dropout(self.out(mixed.transpose(1, 2).flatten(2)))
        return x + self.mlp(x)


class Gpt(nn.Module):
    """Its embedding and its head share their weights."""

    def __init__(self, layers: int, width: int, vocabulary: int, length: int, dropout: float = 0.1) -> None:
        super().__init__()
        self.embed = nn.Embedding(vocabulary, width)
        self.position = nn.Parameter(torch.randn(length, width) * 0.02)
        self.blocks = nn.ModuleList(Block(width, max(1, width // 32), dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, vocabulary, bias=False)
        self.embed.weight = self.head.weight

    def forward(self, tokens: Tensor) -> Any:
        x = self.embed(tokens) + self.position[: tokens.shape[1]]
        for block in self.blocks:
            x = block(x)
        return self.head(self.norm(x))


def _double_convolution(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
        nn.Conv2d(outputs, outputs, 3, padding=1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Up(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.grow = nn.ConvTranspose2d(inputs, outputs, 2, stride=2)
        self.convolve = _double_convolution(2 * outputs, outputs)

    def forward(self, x: Tensor, skip: Tensor) -> Any:
        return self.convolve(torch.cat([skip, self.grow(x)], 1))


class UNet(nn.Module):
    """Ronneberger et al. (2015), with padding and batch norm."""

    def __init__(self, widths: Sequence[int], classes: int = 2) -> None:
        super().__init__()
        self.down = nn.ModuleList(_double_convolution(*pair) for pair in pairwise([3, *widths]))
        self.up = nn.ModuleList(Up(*pair) for pair in pairwise(reversed(widths)))
        self.head = nn.Conv2d(widths[0], classes, 1)

    def forward(self, x: Tensor) -> Any:
        skips: list[Tensor] = []
        for down in self.down:
            x = down(functional.max_pool2d(x, 2) if skips else x)
            skips.append(x)
        skips.pop()
        for up in self.up:
            x = up(x, skips.pop())
        return self.head(x)


class WithLoss(nn.Module):
    """Returns only the cross-entropy of a model's scores, which may come in a `transformers` output."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: Tensor, target: Tensor) -> Tensor:
        output = self.model(x)
        scores = output if isinstance(output, Tensor) else output.logits
        if scores.dim() == 3:
            scores, target = scores.flatten(0, 1), target.flatten()
        return functional.cross_entropy(scores, target)


PIECES_BY_HAND = 8


class CausalLoss(nn.Module):
    """Returns only the loss of a `transformers` language model: its own, or with `pieces` one that is split by hand."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model, self.pieces = model, 0

    def forward(self, tokens: Tensor, labels: Tensor) -> Any:
        if not self.pieces:
            return self.model(tokens, labels=labels).loss
        hidden = self.model.base_model(tokens).last_hidden_state.flatten(0, 1)
        shifted = functional.pad(labels[:, 1:], (0, 1), value=-100).flatten()
        pairs = zip(hidden.chunk(self.pieces), shifted.chunk(self.pieces), strict=True)
        return sum(checkpoint(self._summed_loss, *pair, use_reentrant=False) for pair in pairs) / (shifted >= 0).sum()

    def _summed_loss(self, hidden: Tensor, labels: Tensor) -> Tensor:
        logits = self.model.lm_head(hidden)
        if cap := getattr(self.model.config, "final_logit_softcapping", None):
            logits = torch.tanh(logits / cap) * cap
        return functional.cross_entropy(logits.float(), labels, reduction="sum")
