"""Runs one stage: everything that can refuse the job comes before the weights are loaded."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import torch
from transformers import PrinterCallback

from .dpo import dpo_trainer
from .forward import economize
from .job import Job, Record
from .machine import Machine, check_fit, layers_to_recompute, spare_bytes
from .model import adapter_in_float32, describe, load_trainable, revision_of, stop_casting_adapter_inputs
from .pipe import Pipe, Refusal
from .prefix_tree import accept_trees
from .progress import Progress, last_checkpoint, step_of
from .rlvr import rlvr_trainer
from .sft import sft_trainer
from .stage import StageInputs
from .tokens import Encoder, encode_all

LIBRARIES = ("torch", "transformers", "trl", "peft", "bitsandbytes", "accelerate")
TRAINERS: dict[str, Callable[[StageInputs], Any]] = {
    "sft": sft_trainer,
    "calibrate": sft_trainer,
    "dpo": dpo_trainer,
    "rlvr": rlvr_trainer,
}


def encode_split(job: Job, split: str, config: Any, tokenizer: Any) -> tuple[list[Record], list[Record]]:
    limit = job.settings["max_length"]
    encoder = Encoder(tokenizer, min(limit, getattr(config.get_text_config(), "max_position_embeddings", limit)))
    if job.stage == "rlvr":
        return encode_all(job.records(split), partial(encoder.question, max_tokens=job.stage_settings["max_tokens"]))
    if job.stage == "dpo":
        return encode_all(job.records(split), encoder.pair)
    return encode_all(job.records(split), partial(encoder.example, field_weights=job.settings["field_weights"]))


def encode_splits(job: Job, config: Any, tokenizer: Any) -> tuple[list[Record], list[Record], list[Record]]:
    """The training rows, the validation rows, and the records left out."""
    rows, left_out = encode_split(job, "train", config, tokenizer)
    if not rows:
        raise Refusal(
            f"None of the {len(left_out):,} records can be trained on. {left_out[0]['id']}: {left_out[0]['reason']}. "
            "Raise max_length in a recipe, or give another --base-model."
        )
    validation, also_left_out = encode_split(job, "validation", config, tokenizer)
    return rows, validation, left_out + also_left_out


def shared_arguments(job: Job, machine: Machine, model: Any) -> dict[str, Any]:
    return {
        "output_dir": str(job.checkpoints),
        "seed": job.settings["seed"],
        "learning_rate": job.stage_settings["learning_rate"],
        "num_train_epochs": job.stage_settings["epochs"],
        "use_cpu": machine.device.type == "cpu",
        "bf16": machine.dtype == torch.bfloat16,
        # Each pass decides which of its layers are recomputed.
        "activation_checkpointing": model.supports_gradient_checkpointing,
        "ddp_find_unused_parameters": False,
        "save_steps": job.settings["checkpoint_every"],
        "save_total_limit": 2,
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "disable_tqdm": True,
        "report_to": "none",
    }


def build_trainer(job: Job, machine: Machine, tokenizer: Any, rows: list[Record], pipe: Pipe, processes: int) -> Any:
    model = load_trainable(job, machine)
    base, spare = model.get_base_model(), spare_bytes(machine, model)
    share = job.settings["share_prefixes"] and accept_trees(base)
    if job.settings["share_prefixes"] and not share:
        pipe.send("warning", message="This model's layers can't share a prefix exactly, so each record is read whole.")
    arguments = shared_arguments(job, machine, base)
    stage = StageInputs(
        model, tokenizer, rows, job.stage_settings, arguments, share, spare, job.max_steps, processes, pipe
    )
    with adapter_in_float32(model):
        trainer = TRAINERS[job.stage](stage)
    stop_casting_adapter_inputs(model)
    to_recompute = partial(layers_to_recompute, base.config, machine.dtype, spare=spare)
    economize(base, share_prefixes=share, layers_to_recompute=to_recompute)
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(Progress(pipe, job.max_steps))
    return trainer


def take_remaining_steps(trainer: Any, job: Job, pipe: Pipe) -> int:
    """Returns the number of steps that an earlier run had taken."""
    found = last_checkpoint(job.checkpoints)
    if found is None:
        trainer.train()
        return 0
    checkpoint, state = found
    pipe.send("resumed", step=state.global_step)
    if state.global_step < min(state.max_steps, job.max_steps or state.max_steps):
        trainer.train(resume_from_checkpoint=str(checkpoint))
    else:
        # The trainer would take one more step before it looked at the limit.
        trainer.model.load_adapter(checkpoint, "default")
        trainer.state = state
    return int(state.global_step)


def train(job: Job, machine: Machine, pipe: Pipe, processes: int) -> dict[str, Any]:
    config, tokenizer = describe(job.settings["base_model"])
    rows, validation, left_out = encode_splits(job, config, tokenizer)
    pipe.send("records", records=len(rows), left_out=left_out)
    check_fit(machine, config, job.settings, max(row["length"] for row in rows))
    trainer = build_trainer(job, machine, tokenizer, rows, pipe, processes)
    resumed_from = take_remaining_steps(trainer, job, pipe)
    if pipe.leads:
        trainer.model.save_pretrained(job.folder, selected_adapters=["default"])
        trainer.processing_class.save_pretrained(job.folder)
        # PEFT's model card is a blank form.
        (job.folder / "README.md").unlink(missing_ok=True)
    state = trainer.state
    validate = validation and state.global_step >= state.max_steps
    return {
        "records": len(rows),
        "left_out": left_out,
        "steps": state.global_step,
        "total_steps": state.max_steps,
        "resumed_from": resumed_from,
        "history": [step_of(logs) for logs in state.log_history if "loss" in logs],
        "validation_loss": trainer.validation_loss(validation) if validate else None,
        "device": machine.name,
        "processes": processes,
        "base_revision": revision_of(job.settings["base_model"]),
        "versions": [{"name": name, "value": version(name)} for name in LIBRARIES],
    }
