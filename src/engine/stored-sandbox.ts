import { interrupted, UserError } from "../core/errors.ts";
import { contentHash } from "../core/hash.ts";
import type { Log } from "../core/log.ts";
import type { Runtime, Sandbox } from "../sandbox/sandbox.ts";
import type { SandboxSettings } from "../sandbox/settings.ts";
import type { WorkStore } from "../store/store.ts";

/** The runtime that a run's executions come from, or null before the first. */
export async function pinnedRuntime(store: WorkStore): Promise<Runtime | null> {
  return (await store.get("run", "runtime")) as Runtime | null;
}

function describeRuntime({ backend, python }: Runtime): string {
  return `the ${backend} sandbox with Python ${python.split(".").slice(0, 2).join(".")}`;
}

function otherRuntime(pinned: Runtime, offered: string): UserError {
  return new UserError(
    `This run is pinned to ${describeRuntime(pinned)}, and results from ${offered} could differ. ` +
      "Use the same sandbox, or start a new folder and add --reuse with this one to keep its calls.",
  );
}

export interface StoredSandbox {
  get(): Promise<Sandbox>;
  close(): Promise<void>;
}

/** A sandbox whose results are stored by content. The real one starts only when something has to be run. */
export async function storedSandbox(
  store: WorkStore,
  settings: SandboxSettings,
  log: Log,
  signal?: AbortSignal,
): Promise<StoredSandbox> {
  const pinned = await pinnedRuntime(store);
  if (pinned && settings.backend !== "auto" && settings.backend !== pinned.backend) {
    throw otherRuntime(pinned, `the ${settings.backend} sandbox`);
  }
  let started: Sandbox | undefined;
  let starting: Promise<Sandbox> | undefined;

  async function start(): Promise<Sandbox> {
    const { openSandbox } = await import("../sandbox/open.ts");
    started = await openSandbox({ ...settings, backend: pinned?.backend ?? settings.backend }, { log });
    if (!pinned) await store.put("run", "runtime", started.runtime);
    else if (describeRuntime(pinned) !== describeRuntime(started.runtime)) {
      throw otherRuntime(pinned, describeRuntime(started.runtime));
    }
    return started;
  }

  async function real(): Promise<Sandbox> {
    if (signal?.aborted) throw interrupted();
    starting ??= start();
    return starting;
  }

  const running = new Map<string, Promise<unknown>>();
  function once<Result>(request: unknown, run: (sandbox: Sandbox) => Promise<Result>): Promise<Result> {
    const key = contentHash(request);
    const fetch = async (): Promise<unknown> =>
      (await store.getExecution(key)) ?? store.putExecution(key, await run(await real()));
    const result = running.get(key) ?? fetch().finally(() => running.delete(key));
    running.set(key, result);
    return result as Promise<Result>;
  }

  async function close(): Promise<void> {
    await starting?.catch(() => {});
    await started?.close();
  }

  return {
    close,
    get: async () => ({
      runtime: pinned ?? (await real()).runtime,
      run: (submission) => once(submission, (sandbox) => sandbox.run(submission)),
      watch: (submission, line) => once([submission, line], (sandbox) => sandbox.watch(submission, line)),
      analyze: async (tool, input) => (await real()).analyze(tool, input),
      close,
    }),
  };
}
