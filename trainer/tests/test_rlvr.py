from dataclasses import replace

import pytest
import torch
from conftest import CPU, RECORDS, FakeVerifiers, adapter_of, run, same_weights, trainer_of
from peft import get_peft_model_state_dict
from transformers import GenerationConfig, TrainerCallback

from tutorforge_trainer.model import describe, load_trainable, merge
from tutorforge_trainer.pipe import Outage
from tutorforge_trainer.rlvr import steps_to_sample
from tutorforge_trainer.sampling import group_sampler
from tutorforge_trainer.train import train

VARIED, FLAT = [0.0, 0.5, 1.0], [0.7, 0.7, 0.7]


def in_turn(*answers):
    remaining = iter(answers)
    return lambda _samples: next(remaining)


def weights(model, adapter="default"):
    return {name: value.clone() for name, value in get_peft_model_state_dict(model, adapter_name=adapter).items()}


def spy_on_batches(trainer):
    batches, compute_loss = [], trainer.compute_loss

    def spy(model, inputs, **options):
        batches.append(inputs)
        return compute_loss(model, inputs, **options)

    trainer.compute_loss = spy
    return batches


def log_probabilities(model, batch):
    prompt, completion = batch["prompt_ids"], batch["completion_ids"]
    mask = torch.cat([batch["prompt_mask"], torch.ones_like(completion)], dim=1)
    logits = model.eval()(torch.cat([prompt, completion], dim=1), mask).logits[:, prompt.size(1) - 1 : -1]
    return logits.log_softmax(-1).gather(-1, completion[..., None])[..., 0]


def test_the_reference_is_the_calibrated_adapter_and_does_not_move(make_job, trained):
    job = make_job("rlvr", start=trained)
    trainer = trainer_of(job, lambda _: VARIED)
    batches = spy_on_batches(trainer)
    trainer.train()
    calibrated = adapter_of(trained.folder)
    assert same_weights(weights(trainer.model, "ref"), calibrated)
    assert not same_weights(weights(trainer.model), calibrated, tolerance=1e-3)
    last, start = batches[-1], load_trainable(job, CPU)
    assert torch.allclose(last["ref_per_token_logps"], log_probabilities(start, last), atol=1e-4)
    with start.disable_adapter():
        assert not torch.allclose(last["ref_per_token_logps"], log_probabilities(start, last), atol=1e-2)


def test_the_reference_is_still_the_calibrated_adapter_after_a_resume(make_job, trained):
    job = make_job("rlvr", start=trained, max_steps=2)
    run(job, lambda _: VARIED)
    trainer = trainer_of(replace(job, max_steps=None), lambda _: VARIED)
    trainer.train(resume_from_checkpoint=True)
    assert same_weights(weights(trainer.model, "ref"), adapter_of(trained.folder))


@pytest.mark.parametrize("flat", [FLAT, [0.7, 0.7001, 0.7]])
def test_a_flat_group_changes_nothing_despite_momentum_and_the_kl_term(make_job, trained, flat):
    after_step = []

    class Watch(TrainerCallback):
        def on_step_end(self, *_, model, **__):
            after_step.append(weights(model))

    trainer = trainer_of(make_job("rlvr", start=trained), in_turn(VARIED, flat, flat, VARIED))
    trainer.add_callback(Watch())
    trainer.train()
    assert same_weights(after_step[0], after_step[2])
    assert not same_weights(after_step[2], after_step[3])


@pytest.mark.parametrize(("share", "passes"), [(True, 2), (False, 6)])
def test_a_flat_group_adds_nothing_to_the_gradient_of_a_step_and_does_not_dilute_it(make_job, trained, share, passes):
    job = make_job("rlvr", RECORDS[2:], start=trained, max_steps=1, of_stage={"batch_size": 2}, share_prefixes=share)
    trainer = trainer_of(job, lambda _: VARIED + FLAT)
    batches = spy_on_batches(trainer)
    trainer.train()
    live = [batch for batch in batches if batch["completion_mask"].any()]
    assert (len(batches), len(live)) == (passes, passes / 2)
    model = load_trainable(job, CPU)
    sum(-(batch["advantages"] * log_probabilities(model, batch).mean(dim=1)).sum() / 3 for batch in live).backward()
    norm = torch.cat([weight.grad.flatten() for weight in model.parameters() if weight.requires_grad]).norm()
    assert trainer.state.log_history[0]["grad_norm"] == pytest.approx(norm.item(), rel=1e-3)


def test_each_group_is_counted_once_and_the_clip_acts_on_its_second_step(make_job, trained):
    job = make_job("rlvr", start=trained, of_stage={"iterations": 2})
    trainer = trainer_of(job, in_turn(VARIED, FLAT, VARIED, FLAT))
    trainer.train()
    steps = trainer.state.log_history[:-1]
    assert [step["groups"] for step in steps] == [1, 0] * 4
    assert [step["flat_groups"] for step in steps] == [0, 0, 1, 0] * 2
    assert steps[0]["clip_ratio/region_mean"] == 0 < steps[1]["clip_ratio/region_mean"]


def test_the_questions_of_several_steps_are_sampled_at_once_and_each_step_has_its_own(make_job, trained):
    asked = []
    rewards = {"a": VARIED, "b": FLAT, "c": [0.0, 0.0, 0.3], "d": [0.2, 0.2, 0.2]}

    def score(samples):
        asked.append([sample["id"] for sample in samples[::3]])
        return [reward for name in asked[-1] for reward in rewards[name]]

    job = make_job("rlvr", start=trained, of_stage={"sampling_batch_size": 32, "iterations": 2}, max_steps=3)
    run(job, score)
    history = run(replace(job, max_steps=None), score)["history"]
    cut_short, order = asked
    assert sorted(order) == ["a", "b", "c", "d"] and cut_short == order[:3]
    assert [step["reward"] for step in history[:4]] == pytest.approx([sum(rewards[name]) / 3 for name in order])
    assert [step["flat_groups"] for step in history[:4]] == [int(name in "bd") for name in order]
    assert [(step["reward"], step["groups"]) for step in history[4:]] == [(None, 0)] * 4


@pytest.mark.parametrize("spare", [1e9, 0], ids=["together", "a question at a time"])
def test_reading_a_prompt_once_gives_the_answers_that_it_gives_alone(make_job, trained, monkeypatch, spare):
    monkeypatch.setattr("tutorforge_trainer.sampling.READ_AT_ONCE", 40)
    job = make_job("rlvr", start=trained)
    model, tokenizer = load_trainable(job, CPU).get_base_model().eval(), describe(job.settings["base_model"])[1]
    tokenizer.pad_token, tokenizer.padding_side = tokenizer.eos_token, "left"
    greedy = GenerationConfig(max_new_tokens=8, do_sample=False, pad_token_id=1)
    chats = [row["prompt"] for row in RECORDS for _ in range(2)]

    def prompts(chats):
        return tokenizer.apply_chat_template(chats, add_generation_prompt=True, padding=True, return_tensors="pt")

    with torch.no_grad():
        together = group_sampler(model, 2, spare)(**prompts(chats), generation_config=greedy)
    alone = [model.generate(**prompts([chat]), generation_config=greedy)[0] for chat in chats]
    texts = tokenizer.batch_decode(together, skip_special_tokens=True)
    assert texts == tokenizer.batch_decode(alone, skip_special_tokens=True)


@pytest.mark.parametrize(("in_epoch", "most", "steps"), [(5, 16, 5), (31, 16, 15), (500, 16, 10), (7, 0, 1)])
def test_an_epoch_loses_as_few_steps_as_it_can_to_its_last_sampling(in_epoch, most, steps):
    assert steps_to_sample(in_epoch, most) == steps


@pytest.mark.parametrize("answer", [[], [1.0, None, 0.0]])
def test_a_verifier_outage_stops_the_job_and_is_not_trained_on(make_job, trained, answer):
    trainer = trainer_of(make_job("rlvr", start=trained), lambda _: answer)
    with pytest.raises(Outage):
        trainer.train()
    assert same_weights(weights(trainer.model), adapter_of(trained.folder))


def test_small_updates_are_kept_in_nf4_with_bfloat16_as_on_a_gpu(make_job, trained):
    job = make_job("rlvr", start=trained, max_steps=1, quantization="nf4", of_stage={"learning_rate": 5e-6})
    machine = replace(CPU, dtype=torch.bfloat16)
    train(job, machine, FakeVerifiers(lambda _: VARIED), 1)
    before, after = adapter_of(trained.folder), adapter_of(job.folder)
    moves = torch.cat([(after[name] - before[name]).abs().flatten() for name in before])
    assert moves.median().item() == pytest.approx(5e-6, rel=0.05)
    merge(job, machine)
    assert (job.folder / "merged" / "model.safetensors").exists()
