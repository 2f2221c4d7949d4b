import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from conftest import CPU, FakeVerifiers, adapter_of, run, same_weights
from transformers import AutoConfig, AutoTokenizer

from tutorforge_trainer.machine import layers_to_recompute, this_machine
from tutorforge_trainer.pipe import Refusal
from tutorforge_trainer.train import train

LONG = {"of_stage": {"epochs": 6, "batch_size": 1}, "lora": {"rank": 4, "alpha": 8, "dropout": 0.1}}


def start(job, *python_flags):
    command = [sys.executable, *python_flags, "-m", "tutorforge_trainer", "train", job.folder, job.checkpoints]
    return subprocess.Popen(command, cwd=Path(__file__).parent.parent, stdout=subprocess.PIPE, text=True)


@pytest.fixture(scope="module")
def uninterrupted(make_job):
    job = make_job(**LONG)
    return run(job), adapter_of(job.folder)


def test_a_killed_job_resumes_and_ends_with_the_weights_of_an_uninterrupted_one(make_job, uninterrupted):
    job = make_job(**LONG, checkpoint_every=3)
    with start(job) as process:
        next(line for line in process.stdout if json.loads(line).get("step") == 5)
        process.kill()
    assert not (job.folder / "adapter_model.safetensors").exists()
    result = run(job)
    assert 3 <= result["resumed_from"] < result["steps"] == 24
    assert [step["step"] for step in result["history"]] == list(range(1, 25))
    assert same_weights(adapter_of(job.folder), uninterrupted[1], tolerance=1e-4)


def test_a_run_cut_short_goes_on_from_its_last_whole_checkpoint(make_job, uninterrupted):
    job = make_job(**LONG, checkpoint_every=3, max_steps=5)
    assert run(job)["steps"] == 5
    (job.checkpoints / "checkpoint-5" / "trainer_state.json").write_text('{"global_st')
    result = run(replace(job, max_steps=None))
    assert result["resumed_from"] == 3
    assert result["history"] == uninterrupted[0]["history"]


@pytest.mark.parametrize("max_steps", [None, 1])
def test_a_job_killed_after_its_last_checkpoint_takes_no_further_step(make_job, max_steps):
    job = make_job(of_stage={"batch_size": 1}, max_steps=max_steps)
    first, weights = run(job), adapter_of(job.folder)
    assert run(job)["history"] == first["history"]
    assert same_weights(adapter_of(job.folder), weights)


def test_missing_packages_are_named_with_the_command_that_installs_them(make_job):
    with start(make_job(), "-S") as process:
        [event] = map(json.loads, process.stdout)
    assert process.returncode == 1
    assert "lacks torch, transformers, trl" in event["message"] and "pip install -r" in event["message"]


@pytest.fixture
def large_model(base_model, tmp_path):
    """Has no weights, so any other refusal shows that they were asked for too early."""
    sizes = {"hidden_size": 4096, "intermediate_size": 11008, "num_hidden_layers": 32}
    AutoConfig.from_pretrained(base_model, **sizes).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(base_model).save_pretrained(tmp_path)
    return str(tmp_path)


def test_a_large_model_without_a_gpu_is_refused_before_its_weights_are_read(make_job, large_model):
    with pytest.raises(Refusal, match="no CUDA GPU.*billion parameters.*--job"):
        run(make_job(base_model=large_model, device="auto"))


def test_too_little_memory_is_refused_before_the_weights_are_read(make_job, large_model):
    with pytest.raises(Refusal, match=r"needs at least 16\.\d GiB.*has 8\.0 free.*--quantization nf4"):
        train(make_job(base_model=large_model), replace(CPU, free_bytes=8 * 2**30), FakeVerifiers(), 1)


def test_a_containers_limit_caps_the_free_memory(monkeypatch):
    monkeypatch.setenv("TUTORFORGE_MEMORY_LIMIT", "1000000")
    assert this_machine("cpu", 0).free_bytes == 1_000_000
    monkeypatch.setenv("TUTORFORGE_MEMORY_LIMIT", "Infinity")
    assert this_machine("cpu", 0).free_bytes > 1_000_000


def test_with_little_memory_activations_are_recomputed_to_the_same_result(make_job, uninterrupted, monkeypatch):
    monkeypatch.setattr("tutorforge_trainer.train.spare_bytes", lambda *_: 0)
    job = make_job(**LONG)
    run(job)
    assert same_weights(adapter_of(job.folder), uninterrupted[1], tolerance=1e-4)


def test_a_pass_recomputes_only_as_many_layers_as_it_must(large_model):
    config = AutoConfig.from_pretrained(large_model)
    few, more, most = (layers_to_recompute(config, torch.bfloat16, n, n, 50 * 2**30) for n in (2000, 8000, 100_000))
    assert 0 == few < more < most == config.num_hidden_layers


def test_a_folder_that_holds_no_model_is_refused(make_job, tmp_path):
    with pytest.raises(Refusal, match="could not be read"):
        run(make_job(base_model=str(tmp_path)))
