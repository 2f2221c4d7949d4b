import type { Command } from "commander";
import type { ReviewOptions } from "../commands/review/review.ts";
import { act } from "./act.ts";
import { withJsonFlag } from "./flags.ts";

const gathered = (id: string, earlier: string[] = []): string[] => [...earlier, id];

export function reviewCommand(program: Command): void {
  const command = program
    .command("review")
    .description("keep, drop or redo a dialogue or an answer; with no decision, say what to read next")
    .argument("<dir>", "a folder that generate has written")
    .option("--keep <id>", "it is sound; this also takes back a drop or a redo (repeatable)", gathered)
    .option("--drop <id>", "leave it out of the training files (repeatable)", gathered)
    .option("--redo <id>", "have the next generate write it again (repeatable)", gathered)
    .option("--turn <n>", "the turn at fault, from 1, where a redo starts", Number)
    .option("--note <text>", "why; the writers of a redo are told it")
    .option("--reviewer <name>", "who decided");
  withJsonFlag(command).action((dir: string, flags: Omit<ReviewOptions, "dir"> & { json?: boolean }) =>
    act(flags, {
      run: async () => (await import("../commands/review/review.ts")).review({ ...flags, dir }),
      describe: async (report) => (await import("./review-summary.ts")).describeReview(report),
    }),
  );
}
