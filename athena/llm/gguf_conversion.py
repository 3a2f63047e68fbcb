"""Turning a SmolLM model's safetensors into the GGUF file that llama-server reads, without torch."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
from django.conf import settings

from athena.llm.weights import Weight, read_weights
from personas.errors import AthenaError

# By model type and size of vocabulary: llama.cpp's names for the network and for the way that text is split.
_FAMILIES = {
    ("llama", 49_152): (gguf.MODEL_ARCH.LLAMA, "smollm"),
    ("smollm3", 128_256): (gguf.MODEL_ARCH.SMOLLM3, "llama-bpe"),
}
Fetch = Callable[[str], Path]  # gives a file of the model's repository by its name


def weight_files(fetch: Fetch) -> list[str]:
    """A model that cannot be converted is refused here, before its weights are fetched."""
    if _family(_read(fetch, "config.json"))[0] == gguf.MODEL_ARCH.SMOLLM3:
        return sorted(set(_read(fetch, "model.safetensors.index.json")["weight_map"].values()))
    return ["model.safetensors"]


def convert(fetch: Fetch, target: Path) -> None:
    """The weights become 8-bit."""
    config = _read(fetch, "config.json")
    network, splitting = _family(config)
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[network], use_temp_file=True)
    _describe_network(writer, config)
    _describe_tokenizer(writer, _read(fetch, "tokenizer.json"), config, splitting)
    if network == gguf.MODEL_ARCH.SMOLLM3:
        # Its own template leaves the tool calls that it has made out of the prompt.
        writer.add_chat_template((settings.TEMPLATES_DIR / "models" / "smollm3.jinja").read_text(encoding="utf-8"))
    else:
        writer.add_chat_template(_read(fetch, "tokenizer_config.json")["chat_template"])
    for name in weight_files(fetch):
        _add_weights(writer, fetch(name), network, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read(fetch: Fetch, name: str) -> Any:
    return json.loads(fetch(name).read_bytes())


def _family(config: dict[str, Any]) -> tuple[gguf.MODEL_ARCH, str]:
    if (family := _FAMILIES.get((config.get("model_type", ""), config.get("vocab_size", 0)))) is None:
        raise AthenaError("Only SmolLM2 and SmolLM3 are converted. Name a GGUF file of this model instead.")
    return family


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])


def _describe_tokenizer(
    writer: gguf.GGUFWriter, tokenizer: dict[str, Any], config: dict[str, Any], splitting: str
) -> None:
    added = tokenizer["added_tokens"]
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    kinds = {
        token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED for token in added
    }
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitting)
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_weights(writer: gguf.GGUFWriter, source: Path, network: gguf.MODEL_ARCH, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(network, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for key, weight in read_weights(source):
        name = names.get_name(key, try_suffixes=[".weight"])
        if name is None:
            raise AthenaError(f"{key} is not a weight of a SmolLM model.")
        if heads := rotated.get(key.split(".")[-2]):
            weight = _interleave_rotary_halves(weight, heads)
        if weight.ndim == 1:
            writer.add_tensor(name, weight)
        else:
            kind = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(name, gguf.quants.quantize(weight, kind), raw_dtype=kind)


def _interleave_rotary_halves(weight: Weight, heads: int) -> Weight:
    """Hugging Face rotates a head's two halves against each other; llama.cpp rotates neighbouring rows."""
    rows, columns = weight.shape
    return weight.reshape(heads, 2, rows // heads // 2, columns).transpose(0, 2, 1, 3).reshape(rows, columns)
