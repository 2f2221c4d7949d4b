import { type Command, Option } from "commander";
import type { ExportOptions } from "../commands/export/export.ts";
import { act } from "./act.ts";
import { forceFlag, repeatable, wholeNumber, withJsonFlag } from "./flags.ts";

export function exportCommand(program: Command): void {
  const command = program
    .command("export")
    .description("write a run's training records in another trainer's format")
    .argument("<dir>", "a folder that generate has written")
    .addOption(
      new Option("--format <name>", "the layout")
        .choices(["trl", "openai", "sharegpt", "parquet"])
        .makeOptionMandatory(),
    )
    .requiredOption("--out <path>", "a folder, for a file for each split, or a .jsonl file, for one split")
    .addOption(
      new Option("--records <kind>", "which records (default: sft; for parquet, all)").choices([
        "sft",
        "calibration",
        "preference",
        "rlvr",
      ]),
    )
    .option("--conversations", "one row for each dialogue, not for each turn")
    .option("--split <names>", "train, validation or test (default: all for a folder, train for a file)", repeatable)
    .option("--task <names>", "tutoring, planning, logic or physics", repeatable)
    .option("--variant <names>", "of the tutoring records, only these learner variants", repeatable)
    .option(
      "--level <names>",
      "of the answers, only proved, formalized, reproduced, recomputed or unverified ones",
      repeatable,
    )
    .option("--source <names>", "only inputs from these sources", repeatable)
    .option("--license <names>", "only inputs under these licences", repeatable)
    .option("--metadata <name=value>", "only inputs that have this value in an extra column", repeatable)
    .option("--max-tokens <n>", "leave out records that are estimated to be longer", wholeNumber(1))
    .addOption(forceFlag());
  withJsonFlag(command).action(async (dir: string, flags: Omit<ExportOptions, "dir"> & { json?: boolean }) => {
    const { exportRecords } = await import("../commands/export/export.ts");
    const { describeExport } = await import("./export-summary.ts");
    await act(flags, {
      run: ({ signal }) => exportRecords({ ...flags, dir, signal }),
      describe: describeExport,
      isDone: ({ rows }) => rows > 0,
    });
  });
}
