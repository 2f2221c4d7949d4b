import { type Command, Option } from "commander";
import type { GenerateOptions } from "../commands/generate/generate.ts";
import { act } from "./act.ts";
import { excludeFlag, languageFlag, repeatable, wholeNumber, withJsonFlag, withRunFlags } from "./flags.ts";

function list(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((name) => name.trim())];
}

const MODEL_HELP = "the model for every role; without one, the offline cast runs";

export function generateCommand(program: Command): void {
  const command = program
    .command("generate")
    .description("turn cases and problems into verified training data; run it again to resume or regenerate")
    .argument("<inputs...>", "files or folders, in any format that import reads")
    .requiredOption("--out <dir>", "the run's folder");
  withRunFlags(command, MODEL_HELP)
    .addOption(new Option("--preset <name>", "paper: the published methods, without our checks").choices(["paper"]))
    .addOption(languageFlag())
    .option("--dialogues <n>", "make this many accepted dialogues, fairly over groups and variants", wholeNumber(1))
    .addOption(excludeFlag())
    .option("--queue <url>", "hand the work to workers, through this Redis or Valkey server")
    .option("--dry-run", "make no call and change nothing; say what is stale and why, and what it would cost")
    .option("--reuse <dir>", "draw on another run's stored calls (repeatable)", repeatable)
    .option("--keep <kinds>", "plans,profiles: hold on to accepted ones when only models or prompts changed", list);
  withJsonFlag(command).action(async (inputs: string[], flags: GenerateOptions & { json?: boolean }) => {
    const { generate } = await import("../commands/generate/generate.ts");
    const { describeReport } = await import("./generate-summary.ts");
    const { describeDryRun } = await import("./forecast-summary.ts");
    await act(flags, {
      run: (terminal) => generate({ ...flags, ...terminal, inputs }),
      describe: (report) => ("forecast" in report ? describeDryRun(report) : describeReport(report)),
      isDone: (report) => ("forecast" in report ? report.stopped === null : report.complete && report.accepted > 0),
    });
  });
}
