"""A GGUF file of a few kilobytes. llama.cpp runs it as it runs any other, and it writes noise."""

import gguf
import numpy

WIDTH, HEADS = 32, 2
MARKS = ["<|im_start|>", "<|im_end|>"]
TAGS = ["<think>", "</think>", "<tool_call>", "</tool_call>"]
CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n"
)


def write_tiny_model(path, architecture="smollm3"):
    """Only letters have any weight in its output, so it never ends a reply of its own accord."""
    kinds = gguf.TokenType
    tokens = {"<unk>": kinds.UNKNOWN} | dict.fromkeys(MARKS, kinds.CONTROL)
    tokens |= dict.fromkeys(TAGS, kinds.USER_DEFINED)
    tokens |= {f"<0x{byte:02X}>": kinds.BYTE for byte in range(256)}
    tokens |= dict.fromkeys("\u2581abcdefghijklmnopqrstuvwxyz", kinds.NORMAL)
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_block_count(1)
    writer.add_context_length(1_000_000)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(list(tokens))
    writer.add_token_types(list(tokens.values()))
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_eos_token_id(2)
    writer.add_bos_token_id(1)
    writer.add_add_bos_token(False)
    writer.add_chat_template(CHATML)

    def noise(rows):
        return dice.normal(size=(rows, WIDTH)).astype("f4")

    dice, output = numpy.random.default_rng(0), numpy.zeros((len(tokens), WIDTH), "f4")
    output[-26:] = noise(26)
    writer.add_tensor("token_embd.weight", noise(len(tokens)))
    writer.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", numpy.ones(WIDTH, "f4"))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", noise(WIDTH))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
