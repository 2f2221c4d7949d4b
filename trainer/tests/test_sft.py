import json

import pytest
import torch
from conftest import CPU, RECORDS, adapter_of, record, run, same_weights, trainer_of
from datasets import Dataset
from peft import PeftModel
from transformers import AutoModelForCausalLM
from trl import SFTConfig, SFTTrainer

from tutorforge_trainer.model import describe, load_base, load_trainable, merge


def losses(result):
    return [step["loss"] for step in result["history"]]


def test_weights_of_one_give_trls_own_loss_step_after_step(make_job, tmp_path):
    ones = [record(r["id"], r["prompt"][0]["content"], *[(s["text"], 1) for s in r["segments"]]) for r in RECORDS]
    job = make_job(records=ones, of_stage={"epochs": 3, "micro_batch_size": 2})
    config = SFTConfig(
        tmp_path,
        use_cpu=True,
        bf16=False,
        learning_rate=0.01,
        num_train_epochs=3,
        per_device_train_batch_size=2,
        gradient_accumulation_steps=2,
        logging_steps=1,
        report_to="none",
    )
    plain = Dataset.from_list(ones).select_columns(["prompt", "completion"])
    trl = SFTTrainer(load_trainable(job, CPU), config, train_dataset=plain)
    trl.train()
    expected = [logs["loss"] for logs in trl.state.log_history if "loss" in logs]
    assert expected[2] < expected[0]
    assert losses(run(job)) == pytest.approx(expected, rel=1e-4)


def loss_by_hand(model, tokenizer):
    """Tokenizes piece by piece and sums token by token, with no offsets, template or batch."""
    weighted_sum = total = 0
    for row in RECORDS:
        ids = tokenizer.encode(f"<|im_start|>user\n{row['prompt'][0]['content']}<|im_end|>\n<|im_start|>assistant\n")
        for text, weight in [(s["text"], s["weight"]) for s in row["segments"]] + [("<|im_end|>\n", 1)]:
            for token in tokenizer.encode(text):
                weighted_sum -= weight * model(torch.tensor([ids])).logits[0, -1].log_softmax(-1)[token]
                total += weight
                ids.append(token)
    return weighted_sum / total


@pytest.mark.parametrize("micro_batch_size", [1, 2, 4])
def test_the_weighted_loss_and_its_gradient_are_those_computed_by_hand(make_job, base_model, micro_batch_size):
    job = make_job(of_stage={"micro_batch_size": micro_batch_size, "micro_batch_tokens": None})
    model = load_trainable(job, CPU)
    expected = loss_by_hand(model, describe(base_model)[1])
    expected.backward()
    norm = torch.cat([weight.grad.flatten() for weight in model.parameters() if weight.requires_grad]).norm()
    trainer = trainer_of(job)
    trainer.train()
    step = trainer.state.log_history[0]
    assert trainer.args.gradient_accumulation_steps == 4 // micro_batch_size
    assert step["loss"] == pytest.approx(expected.item(), rel=1e-5)
    assert step["grad_norm"] == pytest.approx(norm.item(), rel=1e-4)


def test_calibration_goes_on_from_the_sft_adapter(make_job, trained):
    job = make_job("calibrate", start=trained, of_stage={"learning_rate": 1e-4})
    assert losses(run(job))[0] < losses(run(make_job()))[0] - 0.5
    before, after = adapter_of(trained.folder), adapter_of(job.folder)
    assert same_weights(before, after, tolerance=2e-4) and not same_weights(before, after)


def test_a_finished_run_reports_its_validation_loss(make_job):
    job = make_job(of_stage={"learning_rate": 0.0})
    (job.folder / "job" / "validation.jsonl").write_text(json.dumps(RECORDS[1]) + "\n")
    alone = losses(run(make_job(records=RECORDS[1:2])))[0]
    assert run(job)["validation_loss"] == pytest.approx(alone, rel=1e-5)


@pytest.mark.parametrize("quantization", ["nf4", "none"])
def test_training_lowers_the_loss_and_the_merged_model_is_the_trained_one(make_job, quantization):
    job = make_job(quantization=quantization, of_stage={"epochs": 3})
    first, _, last = losses(run(job))
    assert last < first
    merge(job, CPU)
    base = load_base(job.settings, CPU)
    assert getattr(base, "is_loaded_in_4bit", False) == (quantization == "nf4")
    ids = torch.arange(2, 40)[None]
    expected = PeftModel.from_pretrained(base, job.folder)(ids).logits
    merged = AutoModelForCausalLM.from_pretrained(job.folder / "merged")
    assert torch.allclose(merged(ids).logits, expected, atol=1e-3)
    assert merged.generation_config.do_sample
