import json
import math
from dataclasses import replace

import pytest
import torch
from conftest import CPU, PAIRS, FakeVerifiers, adapter_of, run, same_weights
from peft import PeftModel

from tutorforge_trainer.model import describe, load_base
from tutorforge_trainer.train import train


def margins(job, adapter):
    """How much likelier each pair's chosen side is than its rejected one, by the plain model."""
    model = PeftModel.from_pretrained(load_base(job.settings, CPU), adapter)
    tokenizer = describe(job.settings["base_model"])[1]

    def log_probability(messages):
        ids = tokenizer.apply_chat_template(messages, return_tensors="pt")["input_ids"]
        return -model(ids, labels=ids).loss.item() * (ids.size(1) - 1)

    sides = [[log_probability(pair["prompt"] + pair[side]) for side in ("chosen", "rejected")] for pair in PAIRS]
    return torch.tensor([chosen - rejected for chosen, rejected in sides])


@pytest.mark.parametrize("share", [True, False])
def test_the_chosen_side_gains_on_the_starting_adapter_by_the_reported_loss(make_job, trained, share):
    job = make_job("dpo", PAIRS, start=trained, of_stage={"epochs": 2, "learning_rate": 1e-3}, share_prefixes=share)
    (job.folder / "job" / "validation.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in PAIRS))
    result = run(job)
    gains = margins(job, job.folder) - margins(job, trained.folder)
    assert result["history"][0]["loss"] == pytest.approx(math.log(2), rel=1e-4)
    assert (gains > 0).all()
    assert result["validation_loss"] == pytest.approx(
        -torch.nn.functional.logsigmoid(0.1 * gains).mean().item(), rel=1e-3
    )


def test_it_runs_in_bfloat16_as_on_a_gpu(make_job, trained):
    job = make_job("dpo", PAIRS, start=trained, of_stage={"epochs": 2})
    (job.folder / "job" / "validation.jsonl").write_text(json.dumps(PAIRS[0]) + "\n")
    result = train(job, replace(CPU, dtype=torch.bfloat16), FakeVerifiers(), 1)
    assert result["validation_loss"] < result["history"][0]["loss"] == pytest.approx(math.log(2), rel=0.02)


def test_a_resumed_run_keeps_its_reference(make_job, trained):
    whole, cut = (make_job("dpo", PAIRS, start=trained, of_stage={"batch_size": 1}, max_steps=n) for n in (None, 2))
    run(whole)
    run(cut)
    assert run(replace(cut, max_steps=None))["resumed_from"] == 2
    assert same_weights(adapter_of(cut.folder), adapter_of(whole.folder), tolerance=1e-4)


def test_a_pair_with_one_side_too_long_is_left_out_and_never_cut(make_job, trained):
    long = PAIRS[0] | {"id": "long", "rejected": [{"role": "assistant", "content": "x" * 600}]}
    assert [row["id"] for row in run(make_job("dpo", [*PAIRS, long], start=trained))["left_out"]] == ["long"]
