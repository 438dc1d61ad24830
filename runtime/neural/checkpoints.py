"""Reads and writes a network's weights. No file can make this run code."""

import hashlib
import json
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from cornersmith.runtime.io.atomic import StrPath, replacing
from cornersmith.runtime.io.stored import check_header
from cornersmith.runtime.neural.layout import DESCRIPTOR, DETECTOR, ENCODER, Widths

_KIND, _VERSION = "superpoint", 1
_HEADER = "cornersmith"
_MAX_BYTES = 1 << 30
_IN_A_FOLDER = ("model.safetensors", "pytorch_model.bin")
_HUGGING_FACE = {
    **{f"encoder.conv_blocks.{int(name[4]) - 1}.conv_{name[5]}": name for name in ENCODER},
    **{f"keypoint_decoder.conv_score_{name[-1]}": name for name in DETECTOR},
    **{f"descriptor_decoder.conv_descriptor_{name[-1]}": name for name in DESCRIPTOR},
}


def save_tensors(path: StrPath, tensors: Mapping[str, Tensor], fields: Mapping[str, Any]) -> None:
    """Write safetensors atomically, with the format, its version and `fields` as metadata."""
    header = json.dumps({"format": f"cornersmith-{_KIND}", "version": _VERSION, **fields})
    plain = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    with replacing(path) as partial:
        partial.write_bytes(safetensors.torch.save(plain, {_HEADER: header}))


def load_tensors(path: StrPath) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Return the tensors of a safetensors or PyTorch file, and any fields that we stored in it."""
    path = Path(path)
    if path.is_dir():
        path = next((path / n for n in _IN_A_FOLDER if (path / n).exists()), path / _IN_A_FOLDER[0])
    with path.open("rb") as file:
        start = file.read(9)
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"{path} is too large for a checkpoint: the limit is {_MAX_BYTES:,} bytes")
    if start[8:] == b"{":
        return _read_safetensors(path)
    if start.startswith((b"PK", b"\x80")):
        return _read_pytorch(path), {}
    raise ValueError(f"{path} is neither a safetensors file nor a PyTorch checkpoint")


def load_weights(path: StrPath) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Return a network's checked tensors, by Magic Leap's names, and the recipe if it is ours."""
    stored, fields = load_tensors(path)
    tensors = {}
    for name, tensor in stored.items():
        layer, _, part = re.sub(r"^(module|keypoint_detector)\.", "", name).rpartition(".")
        tensors[f"{_HUGGING_FACE.get(layer, layer)}.{part}"] = tensor
    try:
        if any(name.endswith("running_mean") for name in tensors):
            raise ValueError("it has BatchNorm layers, which must first be folded in")
        weights = {
            name: _checked(tensors, name, expected)
            for layer, shape in widths_of(tensors).kernels().items()
            for name, expected in ((f"{layer}.weight", shape), (f"{layer}.bias", shape[:1]))
        }
    except ValueError as error:
        raise ValueError(
            f"{path} is not a SuperPoint in the Magic Leap or Hugging Face layout: {error}"
        ) from None
    recipe = fields.get("recipe")
    return weights, recipe if isinstance(recipe, dict) else {}


def identify(weights: Mapping[str, Tensor], recipe: Mapping[str, Any]) -> dict[str, Any]:
    """Return a model's recipe with its fingerprint, for the record of what is made from it."""
    digest = hashlib.sha256(b"".join(tensor.numpy().tobytes() for tensor in weights.values()))
    return {**recipe, "sha256": digest.hexdigest()[:16]}


def widths_of(tensors: Mapping[str, Tensor]) -> Widths:
    """Read a network's widths off its tensors."""

    def width(layer: str) -> int:
        bias = tensors.get(f"{layer}.bias")
        if bias is None or not bias.numel():
            raise ValueError(f"it lacks {layer}.bias")
        return int(bias.numel())

    stages = tuple(map(width, ENCODER[::2]))
    describes = any(name.startswith(DESCRIPTOR) for name in tensors)
    hidden, length = map(width, DESCRIPTOR) if describes else (0, 0)
    return Widths(stages, width(DETECTOR[0]), hidden, length)


def _checked(tensors: Mapping[str, Tensor], name: str, shape: tuple[int, ...]) -> Tensor:
    if (tensor := tensors.get(name)) is None:
        raise ValueError(f"it lacks {name}")
    if tensor.shape != shape:
        raise ValueError(f"{name} has shape {tuple(tensor.shape)}, not {shape}")
    dense = tensor.layout == torch.strided and not tensor.is_meta
    if not (dense and tensor.is_floating_point() and tensor.float().isfinite().all()):
        raise ValueError(f"{name} must hold finite floats")
    return tensor.detach().float()


def _read_safetensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = (file.metadata() or {}).get(_HEADER)
        # Read whole rather than mapped, so that the file can be replaced while this is in use.
        tensors = safetensors.torch.load(path.read_bytes())
        document = None if header is None else json.loads(header)
    except (safetensors.SafetensorError, ValueError, KeyError, RecursionError) as error:
        raise ValueError(f"{path} is truncated or damaged: {error}") from None
    return tensors, {} if header is None else check_header(document, path, _KIND, _VERSION)


def _read_pytorch(path: Path) -> dict[str, Tensor]:
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            content = torch.load(file, "cpu", weights_only=True)
    except Exception:  # a damaged pickle can raise anything, and PyTorch's advice is to trust it
        raise ValueError(
            f"{path} is damaged, or holds more than tensors and would have to be run to be read"
        ) from None
    for wrapper in ("state_dict", "model_state_dict", "model"):
        if isinstance(content, dict) and wrapper in content:
            content = content[wrapper]
    items = content.items() if isinstance(content, dict) else ()
    return {str(name): value for name, value in items if isinstance(value, Tensor)}
