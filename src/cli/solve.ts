import { type Command, Option } from "commander";
import type { SolveOptions } from "../commands/solve/solve.ts";
import { SPLITS } from "../core/split-names.ts";
import { act } from "./act.ts";
import { withJsonFlag, withRunFlags } from "./flags.ts";

const MODEL_HELP = "the model that answers; without one, the experts answer alone";

export function solveCommand(program: Command): void {
  const command = program
    .command("solve")
    .description("answer logic and physics problems without gold, and score those that have it")
    .argument("<problems...>", "files or folders of problems, in any layout that import reads")
    .requiredOption("--out <file>", "the JSONL file to write; a model's calls are kept beside it")
    .addOption(new Option("--split <name>", "only the problems whose rows name this split").choices(SPLITS))
    .option("--manifest <dir>", "a corpus's or adapter's folder: ask with the prompt that it was trained on")
    .option("--dry-run", "make no call and write nothing; say what it would cost");
  withJsonFlag(withRunFlags(command, MODEL_HELP)).action((inputs: string[], flags: SolveOptions & { json?: boolean }) =>
    act(flags, {
      run: async (terminal) => (await import("../commands/solve/solve.ts")).solve({ ...flags, ...terminal, inputs }),
      describe: async (report) => {
        const { describeSolveForecast, describeSolved } = await import("./solve-summary.ts");
        return "forecast" in report ? describeSolveForecast(report) : describeSolved(report);
      },
      isDone: (report) => ("forecast" in report ? report.stopped === null : report.unfinished === 0),
    }),
  );
}
