"""Supervised training in which each token counts as much as its field."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from datasets import Dataset
from torch.nn.utils.rnn import pad_sequence
from trl import SFTConfig, SFTTrainer

from .batches import passes_of, steps_of_whole_dialogues
from .forward import UNSCORED
from .job import Record
from .stage import StageInputs

Pass = dict[str, torch.Tensor]


def padded(rows: list[Record]) -> Pass:
    def column(values: list[list[Any]]) -> torch.Tensor:
        return pad_sequence([torch.tensor(row) for row in values], batch_first=True)

    return {
        "input_ids": column([row["input_ids"] for row in rows]),
        "attention_mask": column([[1] * len(row["input_ids"]) for row in rows]),
        "weights": column([row["weights"] for row in rows]),
    }


@dataclass(frozen=True)
class Collator:
    """An item of the data set holds records that stay together. A batch of items becomes one pass or more."""

    pass_tokens: int | None
    share_prefixes: bool

    def __call__(self, items: list[Record]) -> dict[str, list[Pass]]:
        rows = [row for item in items for row in item["rows"]]
        passes = passes_of(rows, self.pass_tokens, share_prefixes=self.share_prefixes) if self.pass_tokens else [rows]
        return {"passes": [padded(together) for together in passes]}


def weight_of(passes: list[Pass]) -> float:
    return sum(float(one["weights"].sum()) for one in passes)


class WeightedTrainer(SFTTrainer):
    """The loss of a step is sum(weight * token loss) / sum(weight), over all its passes and processes."""

    loss_is_scaled_for_ga = True

    def get_batch_samples(
        self, epoch_iterator: Iterator[Any], num_batches: int, device: torch.device
    ) -> tuple[list[Any], torch.Tensor]:
        batches, _ = super().get_batch_samples(epoch_iterator, num_batches, device)
        total = torch.tensor(sum(weight_of(batch["passes"]) for batch in batches), device=device)
        # The processes' gradients are averaged, so each divides by the mean of their totals.
        return batches, self.accelerator.reduce(total, "mean")

    def training_step(self, model: Any, batch: dict[str, list[Pass]], total: torch.Tensor) -> torch.Tensor:
        step = super().training_step
        *earlier, last = ({"passes": [one]} for one in batch["passes"])
        # Processes may have different numbers of passes, so they meet only in the last.
        with self.accelerator.no_sync(model):
            loss = sum(step(model, one, total) for one in earlier)
        return loss + step(model, last, total)

    def compute_loss(
        self, model: Any, inputs: dict[str, list[Pass]], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> torch.Tensor:
        total = weight_of(inputs["passes"]) if num_items_in_batch is None else num_items_in_batch
        return sum(weighted_losses(model, one).sum() for one in inputs["passes"]) / total

    def validation_loss(self, rows: list[Record]) -> float:
        """The mean of the records' own losses."""
        return float(self.evaluate(Dataset.from_list([{"rows": [row]} for row in rows]))["eval_loss"])


def weighted_losses(model: Any, one: Pass) -> torch.Tensor:
    """For each record of a pass, the sum of weight * token loss."""
    ids, weights = one["input_ids"], one["weights"]
    labels = ids.masked_fill(weights == 0, UNSCORED)
    log_probs = model(input_ids=ids, attention_mask=one["attention_mask"], labels=labels, fused_lm_head=True).log_probs
    return -(log_probs * weights[:, 1:]).sum(dim=1)


def sft_trainer(stage: StageInputs) -> WeightedTrainer:
    rows, pass_tokens = stage.rows, stage.settings["micro_batch_tokens"]
    batch_size = max(1, stage.settings["batch_size"] // stage.processes)
    together, items_at_once, accumulation = [[index] for index in range(len(rows))], batch_size, 1
    if pass_tokens is None:
        items_at_once = stage.settings["micro_batch_size"]
        accumulation = max(1, batch_size // items_at_once)
    elif stage.share_prefixes:
        together, items_at_once = steps_of_whole_dialogues(rows, batch_size, stage.arguments["seed"]), 1
    config = SFTConfig(
        **stage.arguments,
        per_device_train_batch_size=items_at_once,
        per_device_eval_batch_size=1,
        gradient_accumulation_steps=accumulation,
        prediction_loss_only=True,
        # TRL's own preparation would cut each record at 1,024 tokens and drop the weights.
        dataset_kwargs={"skip_prepare_dataset": True},
        max_length=None,
        remove_unused_columns=False,
    )
    return WeightedTrainer(
        stage.model,
        config,
        data_collator=Collator(pass_tokens, stage.share_prefixes),
        train_dataset=Dataset.from_list([{"rows": [rows[index] for index in indices]} for indices in together]),
        processing_class=stage.tokenizer,
    )
