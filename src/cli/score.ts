import { type Command, Option } from "commander";
import type { ScoreOptions, ScoreReport } from "../commands/score/score.ts";
import { act } from "./act.ts";
import { forceFlag, packagesFlag, sandboxFlag, withJsonFlag } from "./flags.ts";

const MOST_SHOWN = 20;

function describe({ out, scored, mean_reward, unscored }: ScoreReport): string {
  const done = `Scored ${scored} of ${scored + unscored.length} replies into ${out}. The mean reward is ${mean_reward?.toFixed(3)}.`;
  const more = unscored.length > MOST_SHOWN ? [`${unscored.length - MOST_SHOWN} more: --json lists them all.`] : [];
  return [done, ...unscored.slice(0, MOST_SHOWN), ...more].join("\n");
}

export function scoreCommand(program: Command): void {
  const command = program
    .command("score")
    .description("check anyone's replies to cases or problems with no model, and give each a reward")
    .argument("<inputs...>", "files or folders of cases or problems, or a run's folder")
    .requiredOption("--replies <file>", "rows with id, item (a case's, problem's or record's id) and reply")
    .requiredOption("--out <file>", "the JSONL file to write: id, reward and findings")
    .option("--config <file>", "a YAML config; flags override it")
    .addOption(new Option("--preset <name>", "paper: the published reward").choices(["paper"]))
    .option("--encoding <name>", "of input files that aren't UTF-8, such as gbk or windows-1251")
    .addOption(sandboxFlag())
    .addOption(packagesFlag())
    .addOption(forceFlag());
  withJsonFlag(command).action((inputs: string[], flags: ScoreOptions & { json?: boolean }) =>
    act(flags, {
      run: async (terminal) => (await import("../commands/score/score.ts")).score({ ...flags, ...terminal, inputs }),
      describe,
      isDone: ({ unscored }) => unscored.length === 0,
    }),
  );
}
