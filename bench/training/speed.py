"""Times each training stage beside stock TRL, on random weights. docs/measurements.md has the method.

Usage: PYTHONPATH=trainer python bench/training/speed.py RUN_DIR [--model NAME] [--only WORKLOAD] [--sources N]
"""

import argparse
import gc
import io
import math
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import datasets
import torch
import transformers
from random_models import SHAPES, save_model, save_tokenizer
from stock_trl import Batching, arbitrary_rewards, batchings, stock_trainer
from workloads import job_of, read, spread, workloads

from tutorforge_trainer.job import Job, Record
from tutorforge_trainer.machine import GIB, Machine, layers_to_recompute, this_machine
from tutorforge_trainer.model import describe, load_trainable
from tutorforge_trainer.pipe import Pipe
from tutorforge_trainer.train import build_trainer, encode_splits


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_gib: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s" + (f", {self.peak_gib:.1f} GiB" if self.peak_gib else "")


class NoVerifiers(Pipe):
    def rewards(self, samples: list[dict[str, str]]) -> list[float]:
        return arbitrary_rewards(samples)


def our_trainer(job: Job, machine: Machine) -> Any:
    config, tokenizer = describe(job.settings["base_model"])
    rows, _, left_out = encode_splits(job, config, tokenizer)
    assert not left_out, left_out
    return build_trainer(job, machine, tokenizer, rows, NoVerifiers(io.StringIO(), io.StringIO()), 1)


def timed(make_trainer: Callable[[], Any], machine: Machine) -> Timing:
    """Of the training alone: not loading, tokenizing or saving. A run that is out of memory takes for ever."""
    is_gpu = machine.device.type == "cuda"
    gc.collect()
    torch.cuda.empty_cache()
    trainer = make_trainer()
    trainer.args.save_strategy = "no"
    trainer.remove_callback(transformers.PrinterCallback)
    if is_gpu:
        torch.cuda.reset_peak_memory_stats()
    start = time.perf_counter()
    try:
        # Reading the last loss waits for the device.
        assert math.isfinite(trainer.train().training_loss)
    except torch.OutOfMemoryError:
        return Timing(math.inf, 0)
    return Timing(time.perf_counter() - start, torch.cuda.max_memory_allocated() / GIB if is_gpu else 0)


def fits_cpu(job: Job, machine: Machine, batching: Batching) -> bool:
    """Out of the CPU's memory, a process is killed and not told, so there a setting is judged beforehand."""
    (size, recompute), (config, tokenizer) = batching, describe(job.settings["base_model"])
    tokens = (
        size * (2 if job.stage == "dpo" else 1) * max(r["length"] for r in encode_splits(job, config, tokenizer)[0])
    )
    return recompute or layers_to_recompute(config, machine.dtype, tokens, tokens, 0.6 * machine.free_bytes) == 0


def stock_timings(job: Job, machine: Machine) -> list[tuple[Batching, Timing]]:
    """At each of TRL's settings that fits, fastest first. Recomputing is tried only where nothing fits without it."""
    timings = []
    for recompute in (False, True):
        for batching in batchings(job, recompute=recompute):
            if machine.device.type == "cpu" and not fits_cpu(job, machine, batching):
                break
            timing = timed(partial(stock_trainer, job, machine, batching), machine)
            print(f"  TRL at {batching}: {timing}", flush=True)
            if timing.seconds == math.inf:
                break
            timings.append((batching, timing))
        if timings:
            break
    return sorted(timings, key=lambda timed_batching: timed_batching[1].seconds)


def compare(job_on: Callable[[list[Record]], Job], records: list[Record], machine: Machine) -> str:
    if machine.device.type == "cpu":
        ours = timed(partial(our_trainer, job_on(records), machine), machine)
        (size, recompute), stock = stock_timings(job_on(records), machine)[0]
    else:
        # Two steps warm the kernels of both, and rank TRL's settings. It then has the first that fits the whole epoch.
        trial = job_on(spread(records, 2 * job_on(records).stage_settings["batch_size"]))
        timed(partial(our_trainer, trial, machine), machine)
        timed(partial(stock_trainer, trial, machine, (1, False)), machine)
        ranked = [batching for batching, _ in stock_timings(trial, machine)]
        ours = timed(partial(our_trainer, job_on(records), machine), machine)
        for size, recompute in [*ranked, (1, True)]:
            stock = timed(partial(stock_trainer, job_on(records), machine, (size, recompute)), machine)
            if stock.seconds < math.inf:
                break
    setting = f"{size} at once" + (", recomputed" if recompute else "")
    return f"{len(records)} records | {ours} | {stock} ({setting}) | {stock.seconds / ours.seconds:.2f}"


def measure(name: str, call: argparse.Namespace, machine: Machine, folder: Path) -> None:
    records = read(call.corpus, "sft", {"tutoring", "logic", "physics"})
    save_tokenizer(folder / "model", [m["content"] for row in records for m in row["prompt"] + row["completion"]])
    save_model(folder / "model", name, machine)
    quantization = SHAPES[name][3]
    load_trainable(job_of(folder, "sft", [], quantization), machine).save_pretrained(folder / "job" / "start")
    tokenizer = describe(str(folder / "model"))[1]
    for workload, rows in workloads(call.corpus, tokenizer, call.sources, is_tutor=quantization == "none").items():
        if not call.only or workload in call.only:
            result = compare(partial(job_of, folder, workload, quantization=quantization), rows, machine)
            print(f"| {name} | {workload} | {result} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus", type=Path, help="a run's folder with dialogues and answers, such as out/starter")
    parser.add_argument("--model", action="append", choices=SHAPES, help="default: the two recipes' models")
    parser.add_argument("--only", action="append", choices=["sft", "longest", "calibrate", "dpo", "rlvr"])
    parser.add_argument("--sources", type=int, help="train on only so many dialogues or problems")
    call = parser.parse_args()
    machine = this_machine("auto", 0)
    if machine.device.type == "cpu" and not call.model:
        parser.error("The recipes' models need a GPU. On a CPU, give --model SmolLM2-135M --only sft --sources 2.")
    datasets.disable_progress_bars()
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    print(f"{machine.name}, {machine.dtype}, torch {torch.__version__}")
    print("| Model | Workload | Size | Tutorforge | TRL at its best | Times as fast |\n|---|---|---|---|---|---|")
    for name in call.model or list(SHAPES)[:2]:
        with tempfile.TemporaryDirectory() as folder:
            measure(name, call, machine, Path(folder))


if __name__ == "__main__":
    main()
