"""Loads the base model, in NF4 or as it is, and puts an adapter on it or merges one into it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig, set_seed
from transformers.utils import cached_file

from .job import Job
from .machine import Machine
from .pipe import Refusal


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise Refusal(
            f"The base model {name} could not be read: {str(error).strip().splitlines()[0]}\n"
            "Give --base-model a model's folder, or a name that this machine can fetch from the Hugging Face Hub."
        ) from error


def describe(name: str) -> tuple[Any, Any]:
    """The model's configuration and tokenizer, which are small downloads."""
    with _reading(name):
        config, tokenizer = AutoConfig.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    if not tokenizer.chat_template:
        raise Refusal(f"{name} has no chat template. Give --base-model an instruction model.")
    return config, tokenizer


def revision_of(name: str) -> str | None:
    """The commit that a hub name stood for. A folder has none."""
    return None if Path(name).is_dir() else Path(cached_file(name, "config.json", local_files_only=True)).parent.name


def load_base(settings: dict[str, Any], machine: Machine) -> Any:
    nf4 = BitsAndBytesConfig(
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_use_double_quant=True,
        bnb_4bit_compute_dtype=machine.dtype,
    )
    with _reading(settings["base_model"]):
        model = AutoModelForCausalLM.from_pretrained(
            settings["base_model"],
            dtype=machine.dtype,
            device_map={"": machine.device},
            quantization_config=nf4 if settings["quantization"] == "nf4" else None,
        )
    for module in model.modules():
        # On such a CPU, bitsandbytes repacks the weights in an evaluation pass, into a form that can't be trained.
        if hasattr(module, "support_avx512bf16_for_cpu"):
            module.support_avx512bf16_for_cpu = False
    return model


def load_trainable(job: Job, machine: Machine) -> Any:
    base = load_base(job.settings, machine)
    if job.start is not None:
        return PeftModel.from_pretrained(base, job.start, is_trainable=True)
    lora = job.settings["lora"]
    set_seed(job.settings["seed"])
    config = LoraConfig(
        task_type="CAUSAL_LM",
        target_modules="all-linear",
        r=lora["rank"],
        lora_alpha=lora["alpha"],
        lora_dropout=lora["dropout"],
    )
    return get_peft_model(base, config)


@contextmanager
def adapter_in_float32(model: Any) -> Iterator[None]:
    """TRL rounds a quantized model's adapter to bfloat16, in which an update at RLVR's rate rounds to nothing."""
    originals = [(weight, weight.data) for weight in model.parameters() if weight.requires_grad]
    yield
    for weight, data in originals:
        weight.data = data


def stop_casting_adapter_inputs(model: Any) -> None:
    """PEFT copies each layer's input into float32 for the adapter, and autocast only copies it back."""
    for module in model.modules():
        if hasattr(module, "cast_input_dtype_enabled"):
            module.cast_input_dtype_enabled = False


def merge(job: Job, machine: Machine) -> None:
    """Writes the base model and the adapter as one plain model, which any server loads."""
    # A GPU that holds the model in NF4 may not hold it whole.
    base = load_base(job.settings, replace(machine, device=torch.device("cpu")))
    if job.settings["quantization"] == "nf4":
        # The adapter was fitted to the rounded weights, not to the originals.
        base = base.dequantize()
    model = PeftModel.from_pretrained(base, job.folder).merge_and_unload()
    # Without this, `transformers serve` ignores a request's temperature, and all the samples of a vote are the same.
    model.generation_config.do_sample = True
    partial = job.folder / "merged.partial"
    shutil.rmtree(partial, ignore_errors=True)
    model.save_pretrained(partial)
    AutoTokenizer.from_pretrained(job.folder).save_pretrained(partial)
    shutil.copy(job.folder / "manifest.json", partial)
    partial.rename(job.folder / "merged")
