"""Token sequences laid end to end with each common prefix held once, and the attention that keeps them apart."""

from dataclasses import dataclass, field
from os.path import commonprefix
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

ATTENTION = "prefix_tree"
# Not cuDNN's, which is built anew for each shape, and here hardly a shape comes twice.
KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def shared_length(first: list[int], second: list[int]) -> int:
    return len(commonprefix([first, second]))


@dataclass
class PrefixTree:
    tokens: list[int] = field(default_factory=list)
    # Each token's position in its own sequence.
    positions: list[int] = field(default_factory=list)
    # For each sequence, where its tokens lie in `tokens`.
    paths: list[list[int]] = field(default_factory=list)
    # In the order of `tokens`: how many tokens a sequence adds to the tree, and its path, which ends with them.
    branches: list[tuple[int, list[int]]] = field(default_factory=list)


def prefix_tree(sequences: list[list[int]]) -> PrefixTree:
    tree = PrefixTree(paths=[[] for _ in sequences])
    previous: list[int] = []
    path: list[int] = []
    # In sorted order, no earlier sequence shares more with a sequence than the one just before it.
    for index, sequence in sorted(enumerate(sequences), key=lambda item: item[1]):
        shared = shared_length(previous, sequence)
        added = len(sequence) - shared
        path = path[:shared] + list(range(len(tree.tokens), len(tree.tokens) + added))
        tree.tokens += sequence[shared:]
        tree.positions += range(shared, len(sequence))
        tree.paths[index] = path
        if added:
            tree.branches.append((added, path))
        previous = sequence
    return tree


class TreeAttention:
    """Attends a branch at a time, to its own path. One mask over the whole tree would cost the square of its size."""

    def __init__(self, tree: PrefixTree, device: torch.device) -> None:
        self.added = [added for added, _ in tree.branches]
        self.lengths = [len(path) for _, path in tree.branches]
        self.paths = torch.tensor([place for _, path in tree.branches for place in path], device=device)
        # Every layer uses the same few.
        self.masks: dict[tuple[int, int, int], dict[str, Any]] = {}

    def __call__(
        self, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, window: int | None, **options: Any
    ) -> torch.Tensor:
        keys, values = (states.index_select(2, self.paths).split(self.lengths, dim=2) for states in (key, value))
        outputs = [
            scaled_dot_product_attention(q, k, v, enable_gqa=True, **self._mask(q, k.size(2), window), **options)
            for q, k, v in zip(query.split(self.added, dim=2), keys, values, strict=True)
        ]
        return torch.cat([output.transpose(1, 2) for output in outputs], dim=1)

    def _mask(self, query: torch.Tensor, length: int, window: int | None) -> dict[str, Any]:
        shape = (query.size(2), length, min(window or length, length))
        if shape not in self.masks:
            self.masks[shape] = _causal_mask(*shape, like=query)
        return self.masks[shape]


def _causal_mask(added: int, length: int, window: int, like: torch.Tensor) -> dict[str, Any]:
    """For the last `added` tokens of a sequence, each of which sees the `window` tokens that end with itself."""
    if added == length == window:
        return {"is_causal": True}
    if like.is_cuda and window == length:
        return {"attn_mask": causal_lower_right(added, length)}
    positions = torch.arange(length, device=like.device)
    behind = positions[-added:, None] - positions
    return {"attn_mask": like.new_zeros(added, length).masked_fill((behind < 0) | (behind >= window), -torch.inf)}


def _attend(
    module: Any, query: Any, key: Any, value: Any, mask: Any, tree: TreeAttention | None = None, **options: Any
) -> tuple[torch.Tensor, None]:
    with sdpa_kernel(KERNELS):
        if tree is None:
            return sdpa_attention_forward(module, query, key, value, mask, **options)[0], None
        dropout, scale = options.get("dropout", 0.0), options.get("scaling")
        return tree(query, key, value, options.get("sliding_window"), dropout_p=dropout, scale=scale), None


def accept_trees(model: Any) -> bool:
    """Lets the model take a `tree` argument. False, and no change, where a record's loss would then differ."""
    config = model.config.get_text_config()
    layers = set(getattr(config, "layer_types", None) or getattr(config, "layers_block_type", []))
    rope = str(getattr(config, "rope_parameters", None))
    is_exact = (
        model.config._attn_implementation == "sdpa"
        and model.is_backend_compatible()
        # A recurrent or convolutional layer would carry one branch into the next.
        and layers <= {"full_attention", "sliding_attention"}
        # These rotate every token by the greatest position in the pass.
        and not any(kind in rope for kind in ("dynamic", "longrope"))
    )
    if is_exact:
        AttentionInterface.register(ATTENTION, _attend)
        AttentionMaskInterface.register(ATTENTION, sdpa_mask)
        model.set_attn_implementation(ATTENTION)
    return bool(model.config._attn_implementation == ATTENTION)
