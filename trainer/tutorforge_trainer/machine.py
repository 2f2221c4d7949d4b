"""What fits this machine, judged from the model's configuration, which is there before its weights are."""

import math
import os
from dataclasses import dataclass
from typing import Any

import psutil
import torch
from transformers import AutoModelForCausalLM

from .pipe import Refusal

GIB = 2**30
# A larger model takes days on a CPU, so it has to be asked for.
CPU_PARAMETERS = 2e9
ELSEWHERE = "or carry the job's folder to a machine with a larger GPU and run `tutorforge train --job FOLDER` there"


@dataclass(frozen=True)
class Machine:
    device: torch.device
    name: str
    free_bytes: int
    dtype: torch.dtype


def this_machine(device: str, local_rank: int, precision: str = "auto") -> Machine:
    asked = {"bfloat16": torch.bfloat16, "float32": torch.float32}.get(precision)
    if device == "cpu" or not torch.cuda.is_available():
        free = min(psutil.virtual_memory().available, float(os.environ.get("TUTORFORGE_MEMORY_LIMIT", "inf")))
        return Machine(torch.device("cpu"), "CPU", int(free), asked or torch.float32)
    gpu = torch.device("cuda", local_rank)
    dtype = asked or (torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32)
    return Machine(gpu, torch.cuda.get_device_name(gpu), torch.cuda.mem_get_info(gpu)[0], dtype)


def check_fit(machine: Machine, config: Any, settings: dict[str, Any], tokens: int) -> None:
    """Refuses what can't fit. The estimate is a floor, so that nothing that could run is turned away."""
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(config)
    name, parameters = settings["base_model"], model.num_parameters()
    if machine.device.type == "cpu" and settings["device"] != "cpu" and parameters > CPU_PARAMETERS:
        raise Refusal(
            f"There is no CUDA GPU here, and {name} has {parameters / 1e9:.1f} billion parameters. Give a smaller "
            f"--base-model, set `device: cpu` in a recipe to wait for it all the same, {ELSEWHERE}."
        )
    width = machine.dtype.itemsize
    plain = settings["quantization"] == "none"
    unquantized = parameters if plain else model.get_input_embeddings().weight.numel()
    needed = unquantized * width + (parameters - unquantized) / 2 + _layer_inputs(config, machine.dtype, tokens)
    if needed > machine.free_bytes:
        raise Refusal(
            f"{name} needs at least {needed / GIB:.1f} GiB, and the {machine.name} has {machine.free_bytes / GIB:.1f} "
            f"free. Give {'--quantization nf4 or ' if plain else ''}a smaller --base-model, {ELSEWHERE}."
        )


def spare_bytes(machine: Machine, model: Any) -> float:
    """What a pass may take. An estimate that errs, fragments and, on a CPU, other programs need the rest."""
    # In float32: the gradient, Adam's two moments and the reference.
    optimizer = 16 * model.num_parameters(only_trainable=True)
    share = 0.85 if machine.device.type == "cuda" else 0.5
    return float(share * (machine.free_bytes - model.get_memory_footprint() - optimizer))


def layers_to_recompute(config: Any, dtype: torch.dtype, tokens: int, unshared: int, spare: float) -> int:
    """
    For a pass of `tokens`, whose records would have `unshared` tokens apart. Recomputing a layer costs half its time
    again, so as many keep their activations as there is room for.
    """
    text = config.get_text_config()
    inner = getattr(text, "intermediate_size", None) or 4 * text.hidden_size
    # What a gated decoder layer with an adapter on each of its matrices keeps for the backward pass.
    activations = ((18 * text.hidden_size + 5 * inner) * tokens + _key_and_value_size(text) * unshared) * dtype.itemsize
    # Two layers' worth is at work while one is being differentiated.
    kept = math.floor((spare - _layer_inputs(config, dtype, tokens)) / activations) - 2
    return int(max(0, text.num_hidden_layers - max(0, kept)))


def questions_that_fit(config: Any, dtype: torch.dtype, tokens: int, spare: float) -> int:
    """How many questions can be sampled together, when a question and its answers come to `tokens`."""
    text = config.get_text_config()
    cache = text.num_hidden_layers * _key_and_value_size(text) * tokens * dtype.itemsize
    # The cache is copied as it grows, and reading the prompts needs room too.
    return int(max(1, spare / 3 // cache))


def _key_and_value_size(text: Any) -> int:
    heads = getattr(text, "num_key_value_heads", None) or text.num_attention_heads
    return int(2 * heads * (getattr(text, "head_dim", None) or text.hidden_size // text.num_attention_heads))


def _layer_inputs(config: Any, dtype: torch.dtype, tokens: int) -> int:
    text = config.get_text_config()
    return int(text.num_hidden_layers * text.hidden_size * tokens * dtype.itemsize)
