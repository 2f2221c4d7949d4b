"""TRL's own trainers on a job's model, records and settings, at each batch setting that is worth trying."""

from typing import Any

import torch
from datasets import Dataset
from trl import DPOConfig, DPOTrainer, GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from tutorforge_trainer.job import Job
from tutorforge_trainer.machine import Machine
from tutorforge_trainer.model import describe, load_trainable

# How many records a pass holds, and whether its activations are recomputed.
Batching = tuple[int, bool]


def batchings(job: Job, *, recompute: bool) -> list[Batching]:
    in_step = job.stage_settings["batch_size"] * job.stage_settings.get("samples", 1)
    return [(size, recompute) for size in range(1, in_step + 1) if in_step % size == 0]


def arbitrary_rewards(completions: list[Any], **_: Any) -> list[float]:
    """No group is flat, and no time goes to the verifiers."""
    return [index % 3 / 2 for index in range(len(completions))]


def stock_trainer(job: Job, machine: Machine, batching: Batching) -> Any:
    (size, recompute), settings = batching, job.stage_settings
    arguments = {
        "output_dir": job.checkpoints,
        "use_cpu": machine.device.type == "cpu",
        "bf16": machine.dtype == torch.bfloat16,
        "learning_rate": settings["learning_rate"],
        "num_train_epochs": 1,
        "per_device_train_batch_size": size,
        "gradient_accumulation_steps": settings["batch_size"] * settings.get("samples", 1) // size,
        "activation_checkpointing": recompute,
        "disable_tqdm": True,
        "report_to": "none",
    }
    model, rows = load_trainable(job, machine), Dataset.from_list(job.records("train"))
    tokenizer = describe(job.settings["base_model"])[1]
    if job.stage == "dpo":
        config = DPOConfig(**arguments, max_length=None, beta=settings["beta"])
        pairs = rows.select_columns(["prompt", "chosen", "rejected"])
        return DPOTrainer(model, args=config, train_dataset=pairs, processing_class=tokenizer)
    if job.stage == "rlvr":
        config = GRPOConfig(
            **arguments,
            num_generations=settings["samples"],
            num_iterations=settings["iterations"],
            max_completion_length=settings["max_tokens"],
            temperature=settings["temperature"],
            beta=settings["beta"],
            loss_type="grpo",
            disable_dropout=True,
        )
        questions = rows.select_columns(["prompt"])
        return GRPOTrainer(model, arbitrary_rewards, config, train_dataset=questions, processing_class=tokenizer)
    # Records of like length share a pass, so that little of it is padding.
    config = SFTConfig(**arguments, max_length=None, train_sampling_strategy="group_by_length")
    records = rows.select_columns(["prompt", "completion"])
    return SFTTrainer(model, config, train_dataset=records, processing_class=tokenizer)
