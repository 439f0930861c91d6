"""The benchmark's models and batches: small on the CPU, and on a GPU large enough to outlast the kernel launches."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec

import torch
from models import CausalLoss, Gpt, UNet, WithLoss
from torch import Tensor, nn

_LAYERS = 6


@dataclass(frozen=True)
class Sizes:
    width: int
    heads: int
    gated_width: int
    vocabulary: int
    # For the language models that have their real vocabulary: their width and layers, and the batch and its length.
    language_model: tuple[int, int]
    language_batch: tuple[int, int]
    length: int
    text_batch: int
    patch_side: int
    unet_width: int
    # Each is a number of images and their side.
    vit_images: tuple[int, int]
    resnet_images: tuple[int, int]
    mobilenet_images: tuple[int, int]
    unet_images: tuple[int, int]


SIZES = {
    "cpu": Sizes(
        width=128,
        heads=4,
        gated_width=344,
        vocabulary=512,
        language_model=(256, 8),
        language_batch=(2, 512),
        length=128,
        text_batch=8,
        patch_side=4,
        unet_width=16,
        vit_images=(4, 64),
        resnet_images=(16, 128),
        mobilenet_images=(8, 96),
        unet_images=(4, 64),
    ),
    "cuda": Sizes(
        width=1024,
        heads=16,
        gated_width=2752,
        vocabulary=4096,
        language_model=(1024, 16),
        language_batch=(4, 2048),
        length=512,
        text_batch=32,
        patch_side=16,
        unet_width=64,
        vit_images=(64, 256),
        resnet_images=(256, 224),
        mobilenet_images=(128, 224),
        unet_images=(16, 256),
    ),
}


@dataclass(frozen=True)
class Workload:
    """A model that returns its loss, with its batch."""

    model: nn.Module
    inputs: list[Tensor]


_Parts = tuple[nn.Module, list[Tensor]]


def text_batch(sizes: Sizes, length: int) -> list[Tensor]:
    return [torch.randint(sizes.vocabulary, (sizes.text_batch, length)) for _ in ("tokens", "targets")]


def _image_batch(count: int, side: int, *, label_pixels: bool = False) -> list[Tensor]:
    return [torch.randn(count, 3, side, side), torch.randint(2, (count, side, side) if label_pixels else (count,))]


def _transformer(kind: str, sizes: Sizes, **settings: object) -> nn.Module:
    import transformers

    model_class = getattr(transformers, kind)
    shape = {"hidden_size": sizes.width, "num_hidden_layers": _LAYERS, "num_attention_heads": sizes.heads}
    model: nn.Module = model_class(model_class.config_class(vocab_size=sizes.vocabulary, **shape, **settings))
    return model


def _gpt(sizes: Sizes) -> _Parts:
    return Gpt(_LAYERS, sizes.width, sizes.vocabulary, sizes.length), text_batch(sizes, sizes.length)


def _bert(sizes: Sizes) -> _Parts:
    return _transformer("BertForMaskedLM", sizes, intermediate_size=4 * sizes.width), text_batch(sizes, sizes.length)


def _llama(sizes: Sizes) -> _Parts:
    model = _transformer("LlamaForCausalLM", sizes, intermediate_size=sizes.gated_width, use_cache=False)
    return model, text_batch(sizes, sizes.length)


def _mistral(sizes: Sizes) -> _Parts:
    settings = {"intermediate_size": sizes.gated_width, "num_key_value_heads": sizes.heads // 2, "use_cache": False}
    return _transformer("MistralForCausalLM", sizes, **settings), text_batch(sizes, sizes.length)


def _vit(sizes: Sizes) -> _Parts:
    count, side = sizes.vit_images
    settings = {"image_size": side, "patch_size": sizes.patch_side, "intermediate_size": 4 * sizes.width}
    return _transformer("ViTForImageClassification", sizes, **settings), _image_batch(count, side)


def _resnet(sizes: Sizes) -> _Parts:
    import torchvision

    return torchvision.models.resnet18(), _image_batch(*sizes.resnet_images)


def _mobilenet(sizes: Sizes) -> _Parts:
    import torchvision

    return torchvision.models.mobilenet_v2(), _image_batch(*sizes.mobilenet_images)


def _unet(sizes: Sizes) -> _Parts:
    widths = [sizes.unet_width * 2**level for level in range(4)]
    return UNet(widths), _image_batch(*sizes.unet_images, label_pixels=True)


_LIBRARIES_AND_MAKERS: dict[str, tuple[str, Callable[[Sizes], _Parts]]] = {
    "GPT": ("torch", _gpt),
    "BERT": ("transformers", _bert),
    "Llama": ("transformers", _llama),
    "ViT": ("transformers", _vit),
    "ResNet": ("torchvision", _resnet),
    "MobileNet": ("torchvision", _mobilenet),
    "U-Net": ("torch", _unet),
    "Mistral": ("transformers", _mistral),
}
LENGTHS_MODEL = "Mistral"
PEER_MODELS = [name for name in _LIBRARIES_AND_MAKERS if name != LENGTHS_MODEL]


def missing_library(name: str) -> str | None:
    library = "transformers" if name in LANGUAGE_MODELS else _LIBRARIES_AND_MAKERS[name][0]
    return None if find_spec(library) else library


def load(name: str, device: str) -> Workload:
    torch.manual_seed(0)
    _, make = _LIBRARIES_AND_MAKERS[name]
    model, inputs = make(SIZES[device])
    return Workload(WithLoss(model).to(device), [tensor.to(device) for tensor in inputs])


# Each has the vocabulary of its published models, and ties its head to the embedding if their small ones do.
LANGUAGE_MODELS: dict[str, tuple[str, dict[str, object]]] = {
    "Llama-2": ("LlamaForCausalLM", {"vocab_size": 32_000}),
    "GPT-2": ("GPT2LMHeadModel", {"vocab_size": 50_257}),
    "Qwen2.5": ("Qwen2ForCausalLM", {"vocab_size": 151_936, "tie_word_embeddings": True, "num_key_value_heads": 2}),
}


def load_language_model(name: str, device: str) -> Workload:
    import transformers

    torch.manual_seed(0)
    (width, layers), (kind, settings) = SIZES[device].language_model, LANGUAGE_MODELS[name]
    shape = {"hidden_size": width, "num_hidden_layers": layers, "num_attention_heads": width // 64}
    model_class = getattr(transformers, kind)
    config = model_class.config_class(**shape, **settings, intermediate_size=4 * width, use_cache=False)
    config.max_position_embeddings = SIZES[device].language_batch[1]
    tokens = torch.randint(config.vocab_size, SIZES[device].language_batch, device=device)
    model = model_class(config)
    # GPT-2 has none, and the notice of that would break the graph for torch.compile.
    model.loss_type = "ForCausalLM"
    return Workload(CausalLoss(model).to(device), [tokens, tokens])
