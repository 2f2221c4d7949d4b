"""Trains a tutor with TRL's own GRPOTrainer, on the reward of `tutorforge score`.

Usage: python trl_reward.py RUN_DIR MODEL OUT_DIR
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from datasets import load_dataset
from peft import LoraConfig
from trl import GRPOConfig, GRPOTrainer

run, model, out = sys.argv[1:]


def tutor_reward(id: list[str], completions: list[Any], **_: Any) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        replies, scores = Path(folder, "replies.jsonl"), Path(folder, "scores.jsonl")
        rows = [{"id": n, "item": id[n], "reply": turns[0]["content"]} for n, turns in enumerate(completions)]
        replies.write_text("".join(json.dumps(row) + "\n" for row in rows))
        # It exits with 1 if it can't score a reply, and a missing reward must not be trained on.
        subprocess.run(["npx", "--no", "tutorforge", "score", run, "--replies", replies, "--out", scores], check=True)
        return [json.loads(line)["reward"] for line in scores.read_bytes().splitlines()]


turns = load_dataset(run, "sft", split="train").filter(lambda row: row["task"] == "tutoring")
config = GRPOConfig(
    out,
    num_generations=4,
    per_device_train_batch_size=4,
    max_completion_length=200,
    use_cpu=not torch.cuda.is_available(),
)
trainer = GRPOTrainer(model, tutor_reward, config, turns.select_columns(["id", "prompt"]), peft_config=LoraConfig())
trainer.train()
trainer.save_model()
