"""The back end's entry. It imports nothing heavy until it knows that everything is installed."""

import argparse
import json
import os
import sys
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from .job import Job
from .pipe import Outage, Pipe, Refusal, standard_pipe

REQUIREMENTS = Path(__file__).parent.parent / "requirements.txt"


def check_packages(pipe: Pipe) -> None:
    missing = []
    for line in REQUIREMENTS.read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        requirement, pinned = line.split("==")
        name = requirement.split("[")[0]
        try:
            if version(name).split("+")[0] != pinned:
                pipe.send("warning", message=f"{name} {version(name)} is installed; the trainer is tested on {pinned}.")
        except PackageNotFoundError:
            missing.append(name)
    if missing:
        raise Refusal(
            f"{sys.executable} lacks {', '.join(missing)}. Run `{sys.executable} -m pip install -r {REQUIREMENTS}`, "
            "or leave out --python and TUTORFORGE_PYTHON, and the trainer sets up an environment of its own."
        )


def hand_over_to_accelerate(pipe: Pipe, gpus: int) -> None:
    os.dup2(pipe.outgoing.fileno(), 1)
    launch = ["-m", "accelerate.commands.launch", "--multi_gpu", f"--num_processes={gpus}"]
    os.execv(sys.executable, [sys.executable, *launch, "-m", "tutorforge_trainer", *sys.argv[1:]])


def run(action: str, job: Job, pipe: Pipe) -> None:
    check_packages(pipe)
    import torch
    from filelock import FileLock, Timeout

    from .machine import this_machine
    from .model import merge
    from .train import train

    machine = this_machine(job.settings["device"], int(os.environ.get("LOCAL_RANK", "0")), job.settings["precision"])
    if action == "train" and machine.device.type == "cuda" and torch.cuda.device_count() > 1:
        if "LOCAL_RANK" not in os.environ:
            hand_over_to_accelerate(pipe, torch.cuda.device_count())
    elif action == "train" and job.settings["device"] == "auto" and machine.device.type == "cpu":
        pipe.send("warning", message="PyTorch finds no CUDA GPU, so this job runs on the CPU.")
    try:
        with FileLock(job.folder / "job" / f"{os.environ.get('RANK', '0')}.lock", timeout=0):
            if action == "merge":
                merge(job, machine)
            else:
                pipe.send("trained", result=train(job, machine, pipe, int(os.environ.get("WORLD_SIZE", "1"))))
    except Timeout as error:
        raise Refusal(f"Another trainer is at work in {job.folder}. Wait for it, or give another --out.") from error
    except (torch.OutOfMemoryError, MemoryError) as error:
        raise Refusal(
            f"The {machine.name} ran out of memory. Lower max_length, micro_batch_tokens or sampling_batch_size in a "
            "recipe, or give --quantization nf4 or a smaller --base-model."
        ) from error


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("action", choices=["train", "merge"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("checkpoints", type=Path)
    parser.add_argument("--max-steps", type=int)
    call = parser.parse_args()
    pipe = standard_pipe()
    written = json.loads((call.folder / "job.json").read_text(encoding="utf-8-sig"))
    try:
        run(
            call.action, Job(call.folder, written["stage"], written["settings"], call.checkpoints, call.max_steps), pipe
        )
    except (Refusal, Outage) as error:
        pipe.send("error", message=str(error), outside=isinstance(error, Outage))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
