import type { Command } from "commander";
import type { WorkerOptions } from "../commands/worker/worker.ts";
import { plural } from "../core/text.ts";
import { act } from "./act.ts";
import { sandboxFlag, wholeNumber, withJsonFlag } from "./flags.ts";

export function workerCommand(program: Command): void {
  const command = program
    .command("worker")
    .description("take jobs from generate --queue, until Ctrl-C")
    .requiredOption("--queue <url>", "the Redis or Valkey server, such as redis://localhost:6379")
    .option("--concurrency <n>", "jobs, and so model calls, in hand at once (default: 16)", wholeNumber(1))
    .option("--base-url <url>", "this worker's own endpoint for the run's model")
    .option("--config <file>", "a YAML config with this worker's own endpoints, key variables, sandbox and plug-ins")
    .addOption(sandboxFlag());
  withJsonFlag(command).action(async (flags: WorkerOptions & { json?: boolean }) => {
    const { worker } = await import("../commands/worker/worker.ts");
    await act(flags, {
      run: (terminal) => worker({ ...flags, ...terminal }),
      describe: ({ jobs }) => `Did ${plural(jobs, "job")}.`,
    });
  });
}
