"""Downloads SmolLM2 or MiniLM and writes it as GGUF. llama.cpp's own converter needs PyTorch; this does not."""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  Teaches NumPy bfloat16.
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

repository, target = sys.argv[1], Path(sys.argv[2])


def download(name: str) -> Path:
    return Path(hf_hub_download(repository, name, cache_dir=target.parent / "hub"))


config = json.loads(download("config.json").read_bytes())
tokenizer = json.loads(download("tokenizer.json").read_bytes())
vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}


def describe_llama(writer: gguf.GGUFWriter) -> None:
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def describe_bert(writer: gguf.GGUFWriter) -> None:
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_tokenizer_model("bert")
    # WordPiece marks the pieces that continue a word, and llama.cpp those that begin one.
    writer.add_token_list([t if t in special else t[2:] if t.startswith("##") else f"\u2581{t}" for t in tokens])


def in_llama_order(name: str, weights: np.ndarray) -> np.ndarray:
    """Within a head, Transformers rotates row i with row i + half, and llama.cpp rotates neighbours."""
    if not name.endswith(("q_proj.weight", "k_proj.weight")):
        return weights
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    return weights.reshape(-1, 2, half, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


kind = config["model_type"]
architecture, describe, precision = {
    "llama": (gguf.MODEL_ARCH.LLAMA, describe_llama, gguf.GGMLQuantizationType.Q8_0),
    "bert": (gguf.MODEL_ARCH.BERT, describe_bert, gguf.GGMLQuantizationType.F32),
}[kind]

unfinished = target.with_suffix(".part")
writer = gguf.GGUFWriter(unfinished, kind)
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(config["num_attention_heads"])
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
describe(writer)

names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
for name, stored in load_file(download("model.safetensors")).items():
    if name.startswith(("pooler.", "embeddings.position_ids")):
        continue
    weights = in_llama_order(name, stored.astype(np.float32))
    form = precision if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
    writer.add_tensor(names.get_name(name, (".weight", ".bias")), gguf.quantize(weights, form), raw_dtype=form)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
unfinished.replace(target)
