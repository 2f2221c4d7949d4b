import type { TrainOptions, TrainReport } from "../commands/train/train.ts";
import { plural, shellWord } from "../core/text.ts";

/** A job doesn't hold the flags of a run, so the command for running it repeats them. */
function describeJob({ stage, out }: TrainReport, { maxSteps, merge }: TrainOptions): string {
  const command = ["tutorforge train --job", shellWord(out), maxSteps && `--max-steps ${maxSteps}`, merge && "--merge"];
  return `Wrote the ${stage} job to ${out}. Run it, here or elsewhere, with: ${command.filter(Boolean).join(" ")}`;
}

export function describeTraining(report: TrainReport, options: TrainOptions): string {
  const { stage, out, settings, training, merged } = report;
  if (!training) return describeJob(report, options);
  const { history, steps, total_steps, left_out, validation_loss } = training;
  const isRlvr = stage === "rlvr";
  const series = history.flatMap(({ loss, reward }) => (isRlvr ? (reward ?? []) : loss));
  return [
    `${stage}: ${steps} of ${plural(total_steps, "step")} on ${plural(training.records, "record")}, ` +
      `from ${settings.base_model} (${settings.quantization === "nf4" ? "NF4 QLoRA" : "LoRA"}), on the ${training.device}.`,
    `${isRlvr ? "Reward" : "Loss"}: ${series[0]?.toFixed(4)} at first, ${series.at(-1)?.toFixed(4)} at last.`,
    validation_loss !== null && `Validation loss: ${validation_loss.toFixed(4)}.`,
    isRlvr && `Skipped as flat: ${training.flat_groups} of ${plural(training.groups, "group")}.`,
    isRlvr &&
      training.flat_groups === training.groups &&
      "So nothing was learned. If the reward is 0, train sft for longer; otherwise raise rlvr.temperature or samples.",
    left_out.length > 0 && `Left out: ${plural(left_out.length, "record")}, listed in training.json.`,
    steps < total_steps && "Run again without --max-steps to take the other steps.",
    `Adapter: ${out}`,
    merged && `Merged model: ${merged}`,
  ]
    .filter(Boolean)
    .join("\n");
}
