import { type Command, Option } from "commander";
import type { MixOptions } from "../commands/mix/mix.ts";
import { act } from "./act.ts";
import { forceFlag, wholeNumber, withJsonFlag } from "./flags.ts";

export function mixCommand(program: Command): void {
  const command = program
    .command("mix")
    .description("predict and calibrate learner-state mixes, with no model call")
    .option("--steps <n>", "assume plans of this many steps, one demonstrated a turn (default: 5)", wholeNumber(1))
    .option("--from <dir>", "use the rates measured in this run instead")
    .option("--config <file>", "a YAML config whose tutoring section has the variants")
    .option("--fit <file>", "estimate a learner from transcripts with labelled states; with --from, compare that run")
    .addOption(new Option("--preset <name>", "paper: predict the published method").choices(["paper"]))
    .option("--max-rounds <n>", "the round cap (default: 14)", wholeNumber(2))
    .option("--calibrate", "find what to draw from so that the accepted dialogues have the requested mix")
    .option("--out <file>", "write the config, with those probabilities, for generate --config")
    .addOption(forceFlag());
  withJsonFlag(command).action(async (flags: MixOptions & { json?: boolean }) => {
    const { mix } = await import("../commands/mix/mix.ts");
    const { describeMix } = await import("./mix-summary.ts");
    await act(flags, {
      run: () => mix(flags),
      describe: describeMix,
      isDone: ({ variants }) =>
        Object.values(variants).every(({ calibration, yield: share }) => share > 0 && calibration?.feasible !== false),
    });
  });
}
