import math

import pytest
import torch
from conftest import CPU, PAIRS, FakeVerifiers, adapter_of, dialogues, same_weights
from test_sharing import gradient, loss_alone, rows_of

from tutorforge_trainer.machine import this_machine
from tutorforge_trainer.model import describe, load_trainable, merge
from tutorforge_trainer.sft import padded, weighted_losses
from tutorforge_trainer.train import build_trainer, train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
RECORDS = dialogues(3, 4, 1, 2)


@pytest.mark.parametrize(("precision", "loss_error", "gradient_error"), [("float32", 1e-4, 2e-3), ("auto", 0.01, 0.06)])
def test_shared_losses_and_gradients_are_those_of_each_record_alone_on_the_cpu(
    make_job, trained, precision, loss_error, gradient_error
):
    job, gpu = make_job("calibrate", RECORDS, start=trained), this_machine("auto", 0, precision)
    rows, plain = rows_of(job), load_trainable(job, CPU).eval()
    expected = torch.stack([loss_alone(plain, row) for row in rows])
    expected.sum().backward()
    model = build_trainer(job, gpu, describe(job.settings["base_model"])[1], rows, FakeVerifiers(), 1).model.eval()
    with torch.autocast("cuda", gpu.dtype, enabled=gpu.dtype != torch.float32):
        found = weighted_losses(model, {name: values.cuda() for name, values in padded(rows).items()})
    found.sum().backward()
    assert found.tolist() == pytest.approx(expected.tolist(), rel=loss_error)
    assert (gradient(model).cpu() - gradient(plain)).norm() < gradient_error * gradient(plain).norm()


@pytest.mark.parametrize("quantization", ["nf4", "none"])
@pytest.mark.parametrize(("stage", "records"), [("calibrate", RECORDS), ("dpo", PAIRS), ("rlvr", RECORDS[:4])])
def test_each_stage_moves_the_weights_and_merges(make_job, trained, stage, records, quantization):
    job = make_job(stage, records, start=trained, quantization=quantization, of_stage={"sampling_batch_size": 4})
    gpu = this_machine("auto", 0)
    result = train(job, gpu, FakeVerifiers(lambda _: [0.0, 0.5, 1.0] * 3 + [0.2] * 3), 1)
    assert result["device"] == gpu.name and all(math.isfinite(step["loss"]) for step in result["history"])
    assert not same_weights(adapter_of(job.folder), adapter_of(trained.folder), tolerance=1e-3)
    merge(job, gpu)
    assert (job.folder / "merged" / "model.safetensors").exists()
