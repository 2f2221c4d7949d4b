import type { Command } from "commander";
import { act } from "./act.ts";
import { withJsonFlag } from "./flags.ts";

export function diffCommand(program: Command): void {
  const command = program
    .command("diff")
    .description("compare two corpora: what was added, removed, changed or moved between splits, and why")
    .argument("<before>", "the earlier folder that generate has written, or a run's previous/")
    .argument("<after>", "the later one");
  withJsonFlag(command).action(async (before: string, after: string, flags: { json?: boolean }) => {
    const { diff } = await import("../commands/diff/diff.ts");
    const { describeDiff } = await import("./diff-summary.ts");
    await act(flags, { run: () => diff({ before, after }), describe: describeDiff });
  });
}
