"""Group-relative training on the verifiers' rewards, with the starting adapter frozen as the reference."""

import math
from collections.abc import Callable
from typing import Any

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, gather_object
from datasets import Dataset
from transformers import TrainerCallback
from trl import GRPOConfig, GRPOTrainer
from trl.trainer.utils import split_tensor_dict

from .job import Record
from .pipe import Pipe, Refusal
from .sampling import group_sampler
from .stage import StageInputs


class GroupTrainer(GRPOTrainer):
    """
    Samples for several steps at once, and gives each step whole groups, where TRL would shuffle their answers.
    TRL only logs a flat group: its KL term, its place in the mean and Adam's momentum would still move weights.
    """

    def __init__(self, *args: Any, min_reward_std: float, last_step: int | None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.min_reward_std = min_reward_std
        self.last_step = last_step
        self.steps_sampled = self.args.steps_per_generation // self.args.gradient_accumulation_steps
        # Of the answers in hand, by process, step, group and answer.
        self.rewards = torch.zeros(0)
        # Whether each group of the current step, over all processes, has something to teach.
        self.live = torch.zeros(0, dtype=torch.bool)
        self.unlogged: dict[str, Any] = {}
        self.add_callback(SkipFlatSteps(self))

    def _prepare_inputs(self, questions: list[Record]) -> dict[str, Any]:
        passes = self.args.gradient_accumulation_steps
        iteration, step = divmod(self.state.global_step, self.steps_sampled)
        is_first_use = iteration % self.num_iterations == 0
        if self._step % passes == 0:
            if self._buffered_inputs is None or (is_first_use and step == 0):
                self._sample(questions, step)
            rewards = self.rewards[:, step].flatten(0, 1)
            self.live = self._varies(rewards)
            found = {"reward": rewards.mean().item(), "groups": len(rewards), "flat_groups": int((~self.live).sum())}
            self.unlogged = found if is_first_use else {"groups": 0, "flat_groups": 0}
        return dict(self._buffered_inputs[step * passes + self._step % passes])

    def _sample(self, questions: list[Record], step: int) -> None:
        steps_left = min(self.state.max_steps, self.last_step or self.state.max_steps) - self.state.global_step
        # Nothing is sampled for steps that this run won't reach.
        steps = min(self.steps_sampled, step + steps_left)
        batch = self._generate_and_score_completions(questions[: len(questions) // self.steps_sampled * steps])
        self.rewards = self.rewards.view(self.accelerator.num_processes, steps, -1, self.num_generations)
        live = self._varies(self.rewards[self.accelerator.process_index]).repeat_interleave(self.num_generations)
        batch["completion_mask"] = batch["completion_mask"] * live[:, None]
        self._buffered_inputs: Any = split_tensor_dict(batch, steps * self.args.gradient_accumulation_steps)

    def _varies(self, rewards: torch.Tensor) -> torch.Tensor:
        return rewards.std(dim=-1) > self.min_reward_std

    def _calculate_rewards(self, *args: Any, **kwargs: Any) -> torch.Tensor:
        self.rewards = super()._calculate_rewards(*args, **kwargs)
        return self.rewards

    def compute_loss(self, *args: Any, **kwargs: Any) -> torch.Tensor:
        return super().compute_loss(*args, **kwargs) * len(self.live) / self.live.sum().clamp(min=1)

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        # These go into the log, since that is what a checkpoint keeps. TRL's own reward is that of all the steps.
        self._metrics["train"].pop("reward", None)
        super().log(logs | self.unlogged if "loss" in logs else logs, start_time)


class SkipFlatSteps(TrainerCallback):
    def __init__(self, trainer: GroupTrainer) -> None:
        self.trainer = trainer

    def on_pre_optimizer_step(self, *_: Any, **__: Any) -> None:
        # The optimizer passes over a weight that has no gradient, but not over one whose gradient is zero.
        if not self.trainer.live.any():
            self.trainer.model.zero_grad(set_to_none=True)


def piped_reward(pipe: Pipe) -> Callable[..., list[float]]:
    def verifiers(completions: list[list[Record]], id: list[str], **_: Any) -> list[float]:
        own = [{"id": name, "completion": turns[0]["content"]} for name, turns in zip(id, completions, strict=True)]
        samples = gather_object(own)
        [rewards] = broadcast_object_list([pipe.rewards(samples) if pipe.leads else None])
        first = PartialState().process_index * len(own)
        return list(rewards[first : first + len(own)])

    return verifiers


def steps_to_sample(steps_in_epoch: int, most: int) -> int:
    """TRL drops an epoch's last, short sampling, so this is the number near `most` that leaves the fewest steps out."""
    most = max(1, min(most, steps_in_epoch))
    return min(range(most, math.ceil(most / 2) - 1, -1), key=lambda steps: steps_in_epoch % steps)


def rlvr_trainer(stage: StageInputs) -> GroupTrainer:
    rows, settings, processes = stage.rows, stage.settings, stage.processes
    if len(rows) < processes:
        raise Refusal(f"{processes} GPUs need as many questions. Add some, or set CUDA_VISIBLE_DEVICES to fewer.")
    questions = max(1, min(settings["batch_size"], len(rows)) // processes)
    in_step = questions * processes
    steps = steps_to_sample(len(rows) // in_step, (settings["sampling_batch_size"] or 0) // in_step)
    # A group's answers share their prompt, so together they take little more room than one.
    answers_in_pass = settings["samples"] if stage.share_prefixes else 1
    passes = questions * settings["samples"] // answers_in_pass
    config = GRPOConfig(
        **stage.arguments,
        num_generations=settings["samples"],
        per_device_train_batch_size=answers_in_pass,
        gradient_accumulation_steps=passes,
        steps_per_generation=steps * passes,
        num_iterations=settings["iterations"],
        max_completion_length=settings["max_tokens"],
        temperature=settings["temperature"],
        # TRL's defaults are another method: the DAPO loss, and no reference.
        loss_type="grpo",
        epsilon=settings["clip"],
        beta=settings["beta"],
        use_bias_correction_kl=False,
        # Dropout would put noise into the clipped ratio and into the reference.
        disable_dropout=True,
    )
    stage.model.generate = group_sampler(stage.model.get_base_model(), settings["samples"], stage.spare_bytes)
    # Given a PeftModel and a beta above 0, TRL freezes a copy of its adapter as the reference.
    return GroupTrainer(
        stage.model,
        piped_reward(stage.pipe),
        config,
        train_dataset=Dataset.from_list(rows),
        processing_class=stage.tokenizer,
        min_reward_std=settings["min_reward_std"],
        last_step=stage.max_steps,
    )
