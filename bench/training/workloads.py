"""The records of each timed stage, from a run's folder, and the jobs that train on them."""

import json
from bisect import bisect_left
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from tutorforge_trainer.job import Job, Record

LONGEST = 12_288
QUESTIONS = 32
PAIRS = 64
SUPERVISED = {"learning_rate": 1e-4, "epochs": 1, "batch_size": 8, "micro_batch_tokens": 8192, "micro_batch_size": 1}
# The recipes' defaults, but for one epoch and short answers: a model with random weights never stops by itself.
SETTINGS = {
    "device": "auto",
    "share_prefixes": True,
    "tasks": [],
    "field_weights": True,
    "max_length": LONGEST,
    "seed": 0,
    "checkpoint_every": 20,
    "lora": {"rank": 32, "alpha": 64, "dropout": 0.05},
    "sft": SUPERVISED,
    "calibrate": SUPERVISED,
    "dpo": {"learning_rate": 5e-6, "epochs": 1, "batch_size": 8, "beta": 0.1},
    "rlvr": {"learning_rate": 5e-6, "epochs": 1, "batch_size": 2, "sampling_batch_size": 32, "samples": 3}
    | {"temperature": 0.35, "max_tokens": 64, "clip": 0.2, "beta": 0.04, "iterations": 2, "min_reward_std": 0.001},
}


def read(corpus: Path, kind: str, tasks: set[str]) -> list[Record]:
    rows = map(json.loads, (corpus / kind / "train.jsonl").read_bytes().splitlines())
    return [row for row in rows if row["task"] in tasks]


def spread(records: list[Record], count: int) -> list[Record]:
    return records[:: max(1, len(records) // count)][:count]


def pairs_of(records: list[Record]) -> list[Record]:
    """An offline corpus has no pairs, so each record's rejected side is the completion of the one before it."""
    return [
        record | {"chosen": record["completion"], "rejected": records[index - 1]["completion"]}
        for index, record in enumerate(records)
    ]


def lengthened(record: Record, tokenizer: Any) -> Record:
    """The record, with its last message repeated until it has LONGEST tokens."""
    *earlier, last = record["prompt"]

    def with_characters(count: int) -> Record:
        return record | {"prompt": [*earlier, last | {"content": "".join(islice(cycle(last["content"]), count))}]}

    def is_too_long(count: int) -> bool:
        messages = with_characters(count)["prompt"] + record["completion"]
        return len(tokenizer.apply_chat_template(messages)["input_ids"]) > LONGEST

    return with_characters(bisect_left(range(LONGEST * 10), True, key=is_too_long) - 1)


def workloads(corpus: Path, tokenizer: Any, sources: int | None, *, is_tutor: bool) -> dict[str, list[Record]]:
    """By the name of its stage, or "longest". `sources` limits an epoch to so many dialogues or problems."""
    tasks = {"tutoring"} if is_tutor else {"logic", "physics"}
    records = read(corpus, "sft", tasks)
    if sources:
        kept = spread(sorted({record["source_id"] for record in records}), sources)
        records = [record for record in records if record["source_id"] in kept]
    return {
        "sft": records,
        "longest": [lengthened(record, tokenizer) for record in spread(records, 2)],
        **({} if is_tutor else {"calibrate": read(corpus, "calibration", tasks)}),
        "dpo": pairs_of(spread(records, PAIRS)),
        "rlvr": spread(records, QUESTIONS),
    }


def job_of(folder: Path, workload: str, records: list[Record], quantization: str) -> Job:
    """`folder` holds the model, and `job/start` in it the adapter that later stages go on from."""
    settings: dict[str, Any] = SETTINGS | {"base_model": str(folder / "model"), "quantization": quantization}
    if workload == "longest":
        settings["sft"] = SUPERVISED | {"batch_size": 1}
    (folder / "job").mkdir(exist_ok=True)
    (folder / "job" / "train.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return Job(folder, "sft" if workload == "longest" else workload, settings, folder / "checkpoints")
