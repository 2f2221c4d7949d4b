import { availableParallelism } from "node:os";
import { interrupted, messageOf, SandboxError } from "../core/errors.ts";
import type { Log } from "../core/log.ts";
import { createCompiler } from "./compiler.ts";
import { prepareDocker } from "./docker.ts";
import { startEmbedded } from "./embedded.ts";
import { createPool } from "./pool.ts";
import type { Runtime, Sandbox } from "./sandbox.ts";
import type { SandboxSettings } from "./settings.ts";
import { runSubmission, watchLine } from "./submissions.ts";
import { runTool } from "./tools.ts";
import type { Worker } from "./worker.ts";

export interface OpenedSandbox extends Sandbox {
  /** Why `auto` did not use Docker, with the remedy. Empty when it did, or when the back end was named. */
  readonly fallback: string;
}

async function assemble(
  name: Runtime["backend"],
  start: () => Promise<Worker>,
  settings: SandboxSettings,
  fallback = "",
): Promise<OpenedSandbox> {
  const first = await start();
  const pool = createPool(first, start, availableParallelism());
  const backend = { pool, compile: createCompiler(pool), settings };
  return {
    runtime: { backend: name, python: first.python },
    fallback,
    run: (submission) => runSubmission(backend, submission),
    watch: (submission, line) => watchLine(backend, submission, line),
    analyze: (tool, input) => runTool(backend, tool, input),
    close: pool.close,
  };
}

/** Starts the back end that the settings ask for. Throws a fatal SandboxError, with the remedy, when it can't. */
export async function openSandbox(
  settings: SandboxSettings,
  { log, mayPull = true, signal }: { log: Log; mayPull?: boolean; signal?: AbortSignal | undefined },
): Promise<OpenedSandbox> {
  let fallback = "";
  const hasPackages = Boolean(settings.packages?.length);
  if (hasPackages && settings.backend === "embedded") {
    const remedy = "Use --sandbox docker, in a new folder if this run began without it, or leave the packages out.";
    throw new SandboxError(`The embedded sandbox can't have packages. ${remedy}`, { fatal: true });
  }
  if (settings.backend !== "embedded") {
    try {
      return await assemble("docker", await prepareDocker(settings, { log, mayPull, signal }), settings);
    } catch (error) {
      // Falling back now would pin the run to the embedded sandbox.
      if (signal?.aborted) throw interrupted();
      fallback = messageOf(error);
      // The embedded sandbox would reject every case that needs them.
      if (hasPackages) throw error;
      if (settings.backend === "docker") {
        throw new SandboxError(`${fallback} Or use --sandbox embedded.`, { fatal: true, cause: error });
      }
      log.info({}, `Using the embedded sandbox. ${fallback}`);
    }
  }
  const start = (): Promise<Worker> =>
    startEmbedded(settings).catch((error: unknown) => {
      const remedy = "Reinstall Tutorforge's dependencies, or use --sandbox docker.";
      throw new SandboxError(`Pyodide did not start. ${messageOf(error)} ${remedy}`, { fatal: true, cause: error });
    });
  return assemble("embedded", start, settings, fallback);
}
