import { type Command, Option } from "commander";
import type { TrainOptions } from "../commands/train/train.ts";
import { act } from "./act.ts";
import {
  budgetFlag,
  forceFlag,
  packagesFlag,
  priceFlag,
  providerFlag,
  sandboxFlag,
  wholeNumber,
  withJsonFlag,
} from "./flags.ts";
import { describeTraining } from "./train-summary.ts";

export function trainCommand(program: Command): void {
  const command = program
    .command("train")
    .description("train a LoRA adapter on a run's records")
    .argument("[dir]", "a folder that generate has written")
    .addOption(new Option("--stage <stage>", "what to train").choices(["sft", "calibrate", "dpo", "rlvr"]))
    .option(
      "--recipe <name|file>",
      "tutoring, reasoning, paper or a YAML file (default: the one that fits the records)",
    )
    .option("--base-model <name|dir>", "a Hugging Face Hub name or a folder")
    .addOption(new Option("--quantization <kind>", "nf4 for QLoRA, none for plain LoRA").choices(["nf4", "none"]))
    .option("--from <dir>", "the adapter to go on from (default: the newest for these tasks)")
    .option("--max-steps <n>", "stop after this step; a later run goes on from there", wholeNumber(1))
    .option("--out <dir>", "the folder of the job and its adapter (default: DIR/adapters/STAGE)")
    .option("--merge", "also write OUT/merged, a whole model for serving")
    .option("--prepare", "only write the job, to be run elsewhere")
    .option("--job <dir>", "run or resume a job, in place of DIR and --stage")
    .option("--python <path>", "a Python with the trainer's packages (default: TUTORFORGE_PYTHON, else set one up)")
    .addOption(forceFlag());
  withJsonFlag(command)
    .optionsGroup("For a tutor's rewards, in --stage rlvr:")
    .addOption(sandboxFlag())
    .addOption(packagesFlag())
    .option("--config <file>", "a YAML config, for its sandbox, its checks and the judge's model settings")
    .option("--judge <name>", "a model whose scores add to the reward (default: none)")
    .option("--base-url <url>", "the judge's endpoint (default: OPENAI_BASE_URL, else the provider's own)")
    .addOption(providerFlag())
    .addOption(priceFlag())
    .addOption(budgetFlag())
    .action((dir: string | undefined, flags: TrainOptions & { json?: boolean }) =>
      act(flags, {
        run: async (terminal) => (await import("../commands/train/train.ts")).train({ ...flags, dir, ...terminal }),
        describe: (report) => describeTraining(report, flags),
      }),
    );
}
