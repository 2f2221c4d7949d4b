import { type Command, Option } from "commander";
import type { EvaluateOptions } from "../commands/evaluate/evaluate.ts";
import { SPLITS } from "../core/split-names.ts";
import { act } from "./act.ts";
import { languageFlag, repeatable, withJsonFlag, withRunFlags } from "./flags.ts";

const SPEC_HELP = `
A tutor is a model's name at --base-url, or a label under evaluation.tutors in the config. After a name may come:
  plans=verified|own|none  whose plans it follows (default: verified); none is for a general model
  adapter=DIR              its adapter or corpus: it gets the prompts that it learned from, and no trained group
  base_url=URL, api_key_env=NAME, revision=TEXT, label=TEXT

  tutorforge evaluate out/run --out out/evaluation --model STUDENT_MODEL --judge JUDGE_MODEL \\
    --tutor mine,adapter=out/run/adapters/sft,base_url=http://localhost:8000/v1 --tutor GENERAL_MODEL,plans=none`;

const MODEL_HELP = "the model of the students and their verifier; without one, the offline cast plays them";

export function evaluateCommand(program: Command): void {
  const command = program
    .command("evaluate")
    .description("compare tutors on matched, simulated students; run it again to resume")
    .argument("<cases...>", "a run's folder, or cases in any format that import reads")
    .option("--tutor <spec>", "a tutor to evaluate (repeatable; see below)", repeatable)
    .requiredOption("--out <dir>", "the evaluation's folder")
    .addOption(new Option("--split <name>", "the cases to take (default: test)").choices([...SPLITS, "all"]))
    .option("--judge <name>", "the model that scores each turn (default: --model); offline for none")
    .option("--labels <file>", "raters' labels, for kappa (repeatable; default: labels.jsonl in --out)", repeatable)
    .addHelpText("after", SPEC_HELP);
  withRunFlags(command, MODEL_HELP)
    .addOption(languageFlag())
    .option("--dry-run", "make no call and change nothing; say what it would cost")
    .option("--reuse <dir>", "draw on another evaluation's stored calls (repeatable)", repeatable);
  withJsonFlag(command).action(
    async (inputs: string[], flags: EvaluateOptions & { tutor?: string[]; json?: boolean }) => {
      const { evaluate } = await import("../commands/evaluate/evaluate.ts");
      const { describeEvaluation, describeEvaluationForecast } = await import("./evaluate-summary.ts");
      await act(flags, {
        run: (terminal) => evaluate({ ...flags, ...terminal, inputs, tutors: flags.tutor ?? [] }),
        describe: (report) =>
          "forecast" in report ? describeEvaluationForecast(report) : describeEvaluation(report, flags.out),
        isDone: (report) => ("forecast" in report ? report.stopped === null : report.complete && report.cases > 0),
      });
    },
  );
}
