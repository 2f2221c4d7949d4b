import type { Command } from "commander";
import type { VerifyOptions } from "../commands/verify/verify.ts";
import { act } from "./act.ts";
import { packagesFlag, sandboxFlag, withJsonFlag } from "./flags.ts";

export function verifyCommand(program: Command): void {
  const command = program
    .command("verify")
    .description("re-check a run's exported files, with no model and no run.db")
    .argument("<dir>", "a folder that generate has written")
    .addOption(sandboxFlag("the run's own, if it is available"))
    .addOption(packagesFlag())
    .option("--config <file>", "a YAML config, for its sandbox section and its plug-ins");
  withJsonFlag(command).action(async (dir: string, flags: Omit<VerifyOptions, "dir"> & { json?: boolean }) => {
    const { verify } = await import("../commands/verify/verify.ts");
    const { describeVerification } = await import("./verify-summary.ts");
    await act(flags, {
      run: (terminal) => verify({ ...flags, ...terminal, dir }),
      describe: describeVerification,
      isDone: ({ agrees }) => agrees,
    });
  });
}
