"""A cheaper way to the log-probabilities that TRL's trainers ask a model for. Their losses stay their own."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import torch
from transformers.modeling_layers import GradientCheckpointingLayer

from .prefix_tree import TreeAttention, prefix_tree

UNSCORED = -100


def as_tree(ids: torch.Tensor, is_token: torch.Tensor) -> tuple[dict[str, Any], torch.Tensor]:
    """The model's inputs for a padded batch as one prefix tree, and where each token of the batch lies in it."""
    tree = prefix_tree([row[kept].tolist() for row, kept in zip(ids.cpu(), is_token.cpu(), strict=True)])
    tokens = ids.new_tensor([tree.tokens])
    inputs = {
        "input_ids": tokens,
        "position_ids": ids.new_tensor([tree.positions]),
        # Given none, the model would make a mask of its own from the positions.
        "attention_mask": torch.ones_like(tokens),
        "tree": TreeAttention(tree, ids.device),
    }
    places = ids.new_tensor([place for path in tree.paths for place in path])
    return inputs, torch.zeros_like(ids).masked_scatter(is_token, places)


def economize(model: Any, *, share_prefixes: bool, layers_to_recompute: Callable[[int, int], int]) -> None:
    """
    Wraps the forward that a TRL trainer has put on the model. A pass then has no padding and no prefix twice, only
    its scored tokens go through the head, and no more layers are recomputed than its size calls for.
    """
    forward = model.forward
    layers = [module for module in model.modules() if isinstance(module, GradientCheckpointingLayer)]

    @wraps(forward)
    def economical(*args: Any, **inputs: Any) -> Any:
        if not inputs.get("fused_lm_head"):
            return forward(*args, **inputs)
        ids, targets = inputs["input_ids"], inputs.pop("labels")[:, 1:]
        is_scored = targets != UNSCORED
        if share_prefixes:
            tree, places = as_tree(ids, inputs["attention_mask"].bool())
            inputs |= tree
        else:
            places = torch.arange(ids.numel(), device=ids.device).view_as(ids)
        recomputed = layers_to_recompute(inputs["input_ids"].numel(), ids.numel())
        for index, layer in enumerate(layers):
            layer.gradient_checkpointing = index < recomputed

        def keep_scored(_module: Any, _inputs: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state.flatten(0, 1)[places[:, :-1][is_scored]][None]

        with model.base_model.register_forward_hook(keep_scored):
            output = forward(*args, **inputs, shift_labels=targets[is_scored][None])
        by_token = {name: values for name, values in output.items() if values.dim() == 2}
        padded = {name: v.new_zeros(is_scored.shape).masked_scatter(is_scored, v) for name, v in by_token.items()}
        return replace(output, **padded)

    model.forward = economical
