import { setFlagsFromString } from "node:v8";
import { type Command, InvalidArgumentError } from "commander";
import { act } from "./act.ts";
import { excludeFlag, wholeNumber, withJsonFlag, withRunFlags } from "./flags.ts";

/** Reads FIELD=COLUMN, or several with commas between them. A column's own name may hold a comma. */
function mapping(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = text.split(/,(?=\s*\w+=)/).map((pair) => /^\s*(\w+)\s*=(.+)$/.exec(pair)?.slice(1));
  if (pairs.includes(undefined))
    throw new InvalidArgumentError('Give FIELD=COLUMN, such as "buggy_code=Student answer".');
  return { ...earlier, ...Object.fromEntries(pairs as string[][]) };
}

const MODEL_HELP = "the model that completes cases; without one, only what can be derived is filled in";

export function importCommand(program: Command): void {
  const command = program
    .command("import")
    .description("read cases or problems in any known layout, complete and validate them, and give them splits")
    .argument("<paths...>", "JSONL, JSON, CSV or TSV files, a teacher's folders, or copies of public sets")
    .requiredOption("--out <file>", "the JSONL file to write; rejects, groups and stored calls go beside it")
    .option("--map <field=column>", "your own name for a column (repeatable)", mapping)
    .option("--inject <n>", "make up to this many buggy cases from each correct program", wholeNumber(0))
    .option("--source <name>", "the source of the inputs that name none, such as your course")
    .option("--license <name>", "the licence of the inputs that name none, such as CC-BY-4.0")
    .addOption(excludeFlag())
    .option("--dry-run", "make no call and write nothing; say what would be imported, and what it would cost");
  withJsonFlag(withRunFlags(command, MODEL_HELP)).action(async (inputs: string[], { map, ...flags }) => {
    // Left alone, V8 lets its heap reach four times what is in use, and reading a large file makes much garbage.
    setFlagsFromString("--heap-growing-percent=25");
    const { importInputs } = await import("../commands/import/import.ts");
    const { describeImport } = await import("./import-summary.ts");
    await act(flags, {
      run: (terminal) => importInputs({ ...flags, ...terminal, inputs, columns: map }),
      describe: describeImport,
      isDone: ({ complete, accepted, forecast }) => forecast !== null || (complete && accepted > 0),
    });
  });
}
