"""Direct preference optimization, with the starting adapter frozen as the reference."""

from datasets import Dataset
from trl import DPOConfig, DPOTrainer

from .job import Record
from .stage import StageInputs


class PreferenceTrainer(DPOTrainer):
    def validation_loss(self, rows: list[Record]) -> float:
        return float(self.evaluate(Dataset.from_list(rows))["eval_loss"])


def dpo_trainer(stage: StageInputs) -> PreferenceTrainer:
    config = DPOConfig(
        **stage.arguments,
        beta=stage.settings["beta"],
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        gradient_accumulation_steps=max(1, stage.settings["batch_size"] // stage.processes),
        prediction_loss_only=True,
        # TRL would cut each pair at 1,024 tokens, which is before its completions.
        max_length=None,
        disable_dropout=True,
    )
    # Given a PeftModel, TRL freezes a copy of its adapter as the reference.
    return PreferenceTrainer(
        stage.model, args=config, train_dataset=Dataset.from_list(stage.rows), processing_class=stage.tokenizer
    )
