import random

import pytest
import torch
from conftest import CPU, FakeVerifiers, dialogues, run, trainer_of
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from tutorforge_trainer.batches import passes_of, steps_of_whole_dialogues
from tutorforge_trainer.model import describe, load_trainable
from tutorforge_trainer.prefix_tree import prefix_tree
from tutorforge_trainer.sft import padded, weighted_losses
from tutorforge_trainer.train import encode_splits, train

RECORDS = dialogues(3, 4, 1, 2)
SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "initializer_range": 0.2}
HEADS = {"num_attention_heads": 4, "num_key_value_heads": 2}


@pytest.fixture
def model_of(base_model, tmp_path):
    def make(kind, **config):
        tokenizer = AutoTokenizer.from_pretrained(base_model)
        tokenizer.save_pretrained(tmp_path)
        torch.manual_seed(0)
        config = AutoConfig.for_model(kind, vocab_size=len(tokenizer), **SIZES | HEADS | config)
        AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
        return str(tmp_path)

    return make


def rows_of(job):
    return encode_splits(job, *describe(job.settings["base_model"]))[0]


def loss_alone(model, row):
    """With the plain model, on this record and nothing else."""
    ids = torch.tensor([row["input_ids"]])
    losses = torch.nn.functional.cross_entropy(model(ids).logits[0, :-1], ids[0, 1:], reduction="none")
    return (losses * torch.tensor(row["weights"][1:])).sum()


def gradient(model):
    return torch.cat([weight.grad.flatten() for weight in model.parameters() if weight.requires_grad])


def count_tokens(trainer):
    counts = []
    trainer.model.get_input_embeddings().register_forward_hook(lambda _, ids, __: counts.append(ids[0].numel()))
    return counts


@pytest.mark.parametrize(
    ("kind", "config"),
    [
        ("qwen2", {}),
        ("mistral", {"sliding_window": 24}),
        ("gemma3_text", {"sliding_window": 24, "head_dim": 8, "layer_types": ["sliding_attention", "full_attention"]}),
        ("gpt2", {"num_key_value_heads": 4}),
    ],
)
def test_each_record_has_the_loss_that_it_has_alone(make_job, model_of, kind, config):
    job = make_job(records=RECORDS + RECORDS[:1], base_model=model_of(kind, **config))
    trainer, rows, plain = trainer_of(job), rows_of(job), load_trainable(job, CPU).eval()
    tokens = count_tokens(trainer)
    together = weighted_losses(trainer.model.eval(), padded(rows))
    assert together.tolist() == pytest.approx([loss_alone(plain, row).item() for row in rows], rel=1e-5)
    assert sum(tokens) < sum(row["length"] for row in rows) / 2


@pytest.mark.parametrize(
    ("share", "pass_tokens", "spare", "passes"),
    [(True, 8192, 1e9, 1), (True, 400, 1e9, 3), (True, 400, 0, 3), (False, 600, 1e9, 4), (True, None, 1e9, 5)],
    ids=["one pass", "accumulated", "recomputed", "padded", "two records at a time"],
)
def test_a_steps_gradient_is_that_of_its_records_alone(
    make_job, trained, monkeypatch, share, pass_tokens, spare, passes
):
    monkeypatch.setattr("tutorforge_trainer.train.spare_bytes", lambda *_: spare)
    batches = {"batch_size": len(RECORDS), "micro_batch_tokens": pass_tokens, "micro_batch_size": 2}
    # An adapter that has been trained has a gradient in both of its matrices.
    job = make_job("calibrate", RECORDS, start=trained, of_stage=batches, share_prefixes=share)
    trainer, rows, plain = trainer_of(job), rows_of(job), load_trainable(job, CPU).eval()
    for module in trainer.model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    trainer.args.max_grad_norm, tokens, found = 0, count_tokens(trainer), []
    trainer.create_optimizer().register_step_pre_hook(lambda *_: found.append(gradient(trainer.model)))
    trainer.train()
    expected = sum(loss_alone(plain, row) for row in rows) / sum(sum(row["weights"]) for row in rows)
    expected.backward()
    assert len(tokens) == passes
    assert trainer.state.log_history[0]["loss"] == pytest.approx(expected.item(), rel=1e-5)
    assert (found[0] - gradient(plain)).norm() < 1e-5 * gradient(plain).norm()


def test_a_model_that_carries_state_along_its_input_is_trained_unshared_and_says_so(make_job, model_of):
    base_model = model_of("lfm2", layer_types=["conv", "full_attention"])
    job, pipe = make_job(records=RECORDS, base_model=base_model, of_stage={"batch_size": 10}), FakeVerifiers()
    rows, plain = rows_of(job), load_trainable(job, CPU)
    expected = sum(loss_alone(plain, row) for row in rows) / sum(sum(row["weights"]) for row in rows)
    assert train(job, CPU, pipe, 1)["history"][0]["loss"] == pytest.approx(expected.item(), rel=1e-5)
    assert "can't share a prefix" in pipe.outgoing.getvalue()


def test_a_step_takes_whole_dialogues_and_the_papers_takes_single_records(make_job):
    assert run(make_job(records=RECORDS, of_stage={"batch_size": 1}))["steps"] == 4
    paper = make_job(records=RECORDS, of_stage={"batch_size": 1, "micro_batch_tokens": None}, share_prefixes=False)
    assert run(paper)["steps"] == len(RECORDS)


@pytest.mark.parametrize("seed", range(20))
def test_trees_steps_and_passes_lose_nothing_and_keep_their_limits(seed):
    draw = random.Random(seed)
    sequences = [draw.choices([0, 1], k=draw.randint(1, 8)) for _ in range(draw.randint(1, 30))]
    tree = prefix_tree(sequences)
    assert [[tree.tokens[place] for place in path] for path in tree.paths] == sequences
    assert all([tree.positions[place] for place in path] == list(range(len(path))) for path in tree.paths)
    assert len(tree.tokens) == len({tuple(ids[: end + 1]) for ids in sequences for end in range(len(ids))})

    rows = [{"source": draw.randrange(9), "input_ids": ids, "index": index} for index, ids in enumerate(sequences)]
    steps = steps_of_whole_dialogues(rows, 4, seed)
    assert sorted(index for step in steps for index in step) == list(range(len(rows)))
    assert sum(len({rows[index]["source"] for index in step}) for step in steps) == len({r["source"] for r in rows})

    passes = passes_of(rows, 12, share_prefixes=True)
    assert sorted(row["index"] for one in passes for row in one) == list(range(len(rows)))
    assert all(len(prefix_tree([row["input_ids"] for row in one]).tokens) <= 12 for one in passes)
