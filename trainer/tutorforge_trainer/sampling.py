"""Samples the answers to many questions at once, and reads each question once for all its answers."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache

from .machine import questions_that_fit

# Prompts are read in pieces of about this many tokens in all, since reading takes far more memory than their cache.
READ_AT_ONCE = 8192


def read_prompts(model: Any, ids: torch.Tensor, mask: torch.Tensor) -> DynamicCache:
    cache = DynamicCache(config=model.config)
    positions = (mask.cumsum(dim=1) - 1).clamp(min=0)
    width = max(1, READ_AT_ONCE // len(ids))
    for start in range(0, ids.size(1), width):
        piece = slice(start, start + width)
        model.base_model(
            input_ids=ids[:, piece],
            attention_mask=mask[:, : piece.stop],
            position_ids=positions[:, piece],
            cache=cache,
            use_cache=True,
        )
    return cache


def group_sampler(model: Any, samples: int, spare_bytes: float) -> Callable[..., torch.Tensor]:
    """A `generate` for the left-padded batch of a GRPO trainer, in which each prompt comes `samples` times in a row."""

    def answers_to(ids: torch.Tensor, mask: torch.Tensor, config: Any) -> torch.Tensor:
        is_used = mask.any(dim=0)
        ids, mask = ids[:, is_used], mask[:, is_used]
        cache = read_prompts(model, ids[::samples, :-1], mask[::samples, :-1])
        cache.reorder_cache(torch.arange(len(ids), device=ids.device) // samples)
        whole = model.generate(input_ids=ids, attention_mask=mask, cache=cache, generation_config=config)
        return whole[:, ids.size(1) :]

    def generate(input_ids: torch.Tensor, attention_mask: torch.Tensor, generation_config: Any) -> torch.Tensor:
        tokens = samples * (input_ids.size(1) + generation_config.max_new_tokens)
        rows = samples * questions_that_fit(model.config, model.dtype, tokens, spare_bytes)
        # Prompts of like length share a batch. The sort is stable, so a question's rows stay together.
        order = attention_mask.sum(dim=1).argsort(stable=True)
        with torch.autocast(input_ids.device.type, model.dtype, enabled=model.dtype != torch.float32):
            batches = [answers_to(input_ids[at], attention_mask[at], generation_config) for at in order.split(rows)]
        answers = pad_sequence([row for batch in batches for row in batch], True, generation_config.pad_token_id)
        return torch.cat([input_ids, answers[order.argsort()]], dim=1)

    return generate
