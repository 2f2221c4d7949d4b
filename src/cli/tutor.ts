import { type Command, Option } from "commander";
import type { TutorOptions } from "../commands/tutor/tutor.ts";
import { act } from "./act.ts";
import { languageFlag, withJsonFlag, withModelFlags } from "./flags.ts";

const MODEL_HELP = "the tutor's model; needed unless the config names one";

export function tutorCommand(program: Command): void {
  const command = program
    .command("tutor")
    .description("debug a case yourself, with a model as your tutor")
    .argument("<cases...>", "a run's folder, or cases in any format that import reads")
    .option("--case <id>", "the case to work on (default: the first in the seed's order)")
    .addOption(
      new Option(
        "--plans <whose>",
        "the plan to follow (default: the run's verified one, else the model's own)",
      ).choices(["verified", "own", "none"]),
    )
    .addOption(languageFlag())
    .option("--adapter <dir>", "the model's adapter or corpus: ask with the prompts that it was trained on");
  withJsonFlag(withModelFlags(command, MODEL_HELP)).action(
    async (inputs: string[], flags: TutorOptions & { json?: boolean }) => {
      const { tutor } = await import("../commands/tutor/tutor.ts");
      const { describeSession, openDesk } = await import("./tutor-terminal.ts");
      // With --json, stdout is the document's.
      const output = flags.json ? process.stderr : process.stdout;
      await act(flags, {
        run: ({ log, signal }) =>
          tutor({ ...flags, log, signal, inputs, ...openDesk(process.stdin, output, signal, flags.encoding) }),
        describe: describeSession,
        isDone: ({ unanswered, stopped }) => unanswered === null && stopped === null,
      });
    },
  );
}
