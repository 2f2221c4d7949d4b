import io
import json
import shutil
from pathlib import Path

import pytest
import torch
from accelerate.state import AcceleratorState
from safetensors.torch import load_file
from tiny_model import save_tiny_model

from tutorforge_trainer.job import Job
from tutorforge_trainer.machine import this_machine
from tutorforge_trainer.model import describe
from tutorforge_trainer.pipe import Pipe
from tutorforge_trainer.train import build_trainer, encode_splits, train

CPU = this_machine("cpu", 0)
torch.set_num_threads(1)


def record(name, question, *segments):
    return {
        "id": name,
        "task": "logic",
        "source_id": name,
        "prompt": [{"role": "user", "content": question}],
        "completion": [{"role": "assistant", "content": "".join(text for text, _ in segments)}],
        "segments": [{"field": "f", "text": text, "weight": weight} for text, weight in segments],
    }


# Of unequal lengths and weights, so that a mean of means differs from the mean.
RECORDS = [
    record("a", "Charge of 47 µF at 12 V? 🔋", ("😀=", 1), ("564", 4), (" ", 1), ("µC", 3)),
    record("b", "答案?", ("是", 5), ("; because of premises one, two and three", 0.5)),
    record("c", "Is it so?", ("no", 2)),
    record("d", "𝑥²?", ("𝑥", 0), ("=", 1), ("9", 7), (" by squaring", 1)),
]


def dialogues(*lengths):
    """A record for each turn. As in a corpus, a turn's prompt repeats the case and the history, and then differs."""
    records = []
    for number, turns in enumerate(lengths):
        for turn in range(turns):
            history = "".join(f"S: is it {n}? T: no. " for n in range(turn + 1))
            prompt = f"You tutor a novice who has written a program that fails. Case {number}: {'x' * 30} {history}"
            reply = [("{", 1), ("right" if turn % 2 else "wrong", 3), (" Why?" * (turn + 1), 0.5)]
            records.append(record(f"{number}/{turn}", f"{prompt}[{turn}]", *reply) | {"source_id": str(number)})
    return records


PAIRS = [
    {**row, "chosen": row["completion"], "rejected": [{"role": "assistant", "content": f"Write x = {index}."}]}
    for index, row in enumerate(dialogues(2, 2))
]


class FakeVerifiers(Pipe):
    """Answers over the real protocol, with the rewards that `score` gives a request's samples."""

    def __init__(self, score=None):
        super().__init__(io.StringIO(), io.StringIO())
        self.score = score

    def send(self, event, **fields):
        super().send(event, **fields)
        if event == "rewards":
            self.incoming = io.StringIO(json.dumps({"rewards": self.score(fields["samples"])}) + "\n")


@pytest.fixture(autouse=True)
def any_device():
    """Accelerate keeps the first device and precision that a process uses."""
    AcceleratorState._reset_state(reset_partial_state=True)


@pytest.fixture(scope="session")
def base_model(tmp_path_factory):
    """Its tokenizer knows bytes and one merge, `e` + `r`."""
    folder = tmp_path_factory.mktemp("base")
    save_tiny_model(folder, "er")
    return str(folder)


@pytest.fixture(scope="session")
def make_job(base_model, tmp_path_factory):
    def make(stage="sft", records=RECORDS, start=None, max_steps=None, of_stage=None, **changes):
        folder = tmp_path_factory.mktemp(stage)
        stage_settings = {"learning_rate": 0.01, "epochs": 1, "batch_size": 4, "micro_batch_size": 1}
        stage_settings |= {"micro_batch_tokens": 8192, "beta": 0.1}
        if stage == "rlvr":
            stage_settings |= {"batch_size": 1, "samples": 3, "iterations": 1, "max_tokens": 6, "temperature": 1.0}
            stage_settings |= {"clip": 0.2, "beta": 0.04, "min_reward_std": 0.001, "sampling_batch_size": None}
        settings = {
            "base_model": base_model,
            "quantization": "none",
            "device": "cpu",
            "precision": "auto",
            "share_prefixes": True,
            "tasks": [],
            "seed": 0,
            "max_length": 512,
            "field_weights": True,
            "checkpoint_every": 100,
            "lora": {"rank": 4, "alpha": 8, "dropout": 0.0},
            stage: stage_settings | (of_stage or {}),
        } | changes
        (folder / "job").mkdir()
        (folder / "job" / "train.jsonl").write_text("".join(json.dumps(row) + "\n" for row in records))
        (folder / "job.json").write_text(json.dumps({"stage": stage, "settings": settings}))
        (folder / "manifest.json").write_text("{}")
        if start:
            shutil.copytree(start.folder, folder / "job" / "start")
        return Job(folder, stage, settings, folder / "checkpoints", max_steps)

    return make


@pytest.fixture(scope="session")
def trained(make_job):
    """A finished job, whose adapter is far from the base model. Its dropout must not reach RLVR."""
    job = make_job(of_stage={"epochs": 4}, lora={"rank": 4, "alpha": 8, "dropout": 0.3})
    run(job)
    return job


def run(job, score=None):
    return train(job, CPU, FakeVerifiers(score), 1)


def trainer_of(job, score=None):
    config, tokenizer = describe(job.settings["base_model"])
    return build_trainer(job, CPU, tokenizer, encode_splits(job, config, tokenizer)[0], FakeVerifiers(score), 1)


def adapter_of(folder):
    return load_file(Path(folder) / "adapter_model.safetensors")


def same_weights(a, b, tolerance=0.0):
    assert a.keys() == b.keys() and a
    return all(torch.allclose(a[name], b[name], rtol=0, atol=tolerance) for name in a)
