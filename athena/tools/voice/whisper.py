"""Whisper on faster-whisper. OpenAI's own weights are converted for it here, without torch."""

import json
import logging
import shutil
import tempfile
import threading
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from athena.tools.services.service_client import ServiceFailed
from athena.tools.voice import programs

_FILES = ("config.json", "generation_config.json", "tokenizer.json", "preprocessor_config.json", "model.safetensors")
_installing = threading.Lock()
logger = logging.getLogger(__name__)


def transcribe(model: str, sound: bytes) -> str:
    return programs.run("-P", Path(__file__).with_name("whisper_program.py"), installed(model), given=sound).decode()


def installed(model: str) -> Path:
    """`model` is one of OpenAI's on the hub, or a folder that faster-whisper can load."""
    from athena.llm import hub

    programs.require("faster_whisper")
    if Path(model, "model.bin").is_file():
        return Path(model).absolute()
    if not model.startswith("openai/whisper-") or model.count("/") > 1:
        raise ServiceFailed("Give a model such as openai/whisper-small, or the folder of a faster-whisper model.")
    folder = Path(settings.ATHENA_CACHE, "models", model.partition("/")[2])
    with _installing:
        if not folder.exists():
            files = {name: hub.fetch(model, name, logger.info) for name in _FILES}
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                (draft := Path(scratch, "model")).mkdir()
                _convert(files, draft)
                if not folder.exists():  # another installation may share this cache
                    draft.rename(folder)
    return folder


def _convert(files: dict[str, Path], folder: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file

    config, generation, tokenizer = (json.loads(files[name].read_bytes()) for name in _FILES[:3])
    weights = {
        name.removeprefix("model."): each.astype(np.float32) for name, each in load_file(files[_FILES[-1]]).items()
    }
    sizes = (f"{half}_{size}" for half in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    _fill(spec := WhisperSpec(*map(config.get, sizes)), weights)
    words = {number: word for word, number in tokenizer["model"]["vocab"].items()}
    words |= {each["id"]: each["content"] for each in tokenizer["added_tokens"]}
    spec.register_vocabulary([words.get(number, f"<|unused{number}|>") for number in range(config["vocab_size"])])
    spec.config.suppress_ids, spec.config.suppress_ids_begin = (
        generation["suppress_tokens"],
        generation["begin_suppress_tokens"],
    )
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(files[name], folder / name)


def _fill(spec: Any, weights: dict[str, Any]) -> None:
    def dense(target: Any, *names: str) -> None:
        """Several are joined into one. The keys' projection has no bias."""
        matrices = [weights[f"{name}.weight"] for name in names]
        biases = [weights.get(f"{name}.bias", np.zeros(len(matrices[0]), np.float32)) for name in names]
        target.weight, target.bias = np.concatenate(matrices), np.concatenate(biases)

    def norm(target: Any, name: str) -> None:
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(target: Any, name: str, *groups: str) -> None:
        for linear, group in zip(target.linear, groups, strict=True):
            dense(linear, *(f"{name}.{part}_proj" for part in group.split()))
        norm(target.layer_norm, f"{name}_layer_norm")

    for half in ("encoder", "decoder"):
        part = getattr(spec, half)
        part.position_encodings.encodings = weights[f"{half}.embed_positions.weight"]
        norm(part.layer_norm, f"{half}.layer_norm")
        for number, layer in enumerate(part.layer):
            name = f"{half}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v", "out")
            if half == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v", "out")
            dense(layer.ffn.linear_0, f"{name}.fc1")
            dense(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    dense(spec.encoder.conv1, "encoder.conv1")
    dense(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
