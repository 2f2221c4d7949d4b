"""Models with a published one's shape and random weights, so that timing them needs no download."""

from pathlib import Path

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from tutorforge_trainer.machine import Machine

SIZES = "vocab_size hidden_size intermediate_size num_hidden_layers num_attention_heads num_key_value_heads".split()
# The model's type, its SIZES, whether its head is its embedding, and the quantization of its recipe.
SHAPES = {
    "Qwen2.5-Coder-7B": ("qwen2", (152_064, 3584, 18_944, 28, 28, 4), False, "none"),
    "Qwen2.5-3B": ("qwen2", (151_936, 2048, 11_008, 36, 16, 2), True, "nf4"),
    "SmolLM2-135M": ("llama", (49_152, 576, 1536, 30, 9, 3), True, "none"),
    "tiny": ("qwen2", (4096, 64, 128, 2, 2, 1), True, "none"),
}
CHAT_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def save_tokenizer(folder: Path, texts: list[str]) -> None:
    """One of this size, trained on the records, cuts them into about as many tokens as a published one does."""
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer, bpe.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    special, alphabet = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"], pre_tokenizers.ByteLevel.alphabet()
    training = trainers.BpeTrainer(
        vocab_size=2000, initial_alphabet=alphabet, special_tokens=special, show_progress=False
    )
    bpe.train_from_iterator(texts, training)
    tokens = {"pad_token": special[0], "eos_token": special[2]}
    PreTrainedTokenizerFast(tokenizer_object=bpe, chat_template=CHAT_TEMPLATE, **tokens).save_pretrained(folder)


def save_model(folder: Path, name: str, machine: Machine) -> None:
    kind, sizes, is_tied, _ = SHAPES[name]
    config = AutoConfig.for_model(
        kind,
        **dict(zip(SIZES, sizes, strict=True)),
        tie_word_embeddings=is_tied,
        max_position_embeddings=32_768,
        pad_token_id=0,
        eos_token_id=2,
    )
    torch.manual_seed(0)
    with machine.device:
        AutoModelForCausalLM.from_config(config, dtype=machine.dtype).save_pretrained(folder)
