import { once } from "es-toolkit/function";
import { interrupted, UserError } from "../core/errors.ts";
import { contentHash } from "../core/hash.ts";
import type { Log } from "../core/log.ts";
import type { Runtime, Sandbox } from "../sandbox/sandbox.ts";
import type { SandboxSettings } from "../sandbox/settings.ts";
import type { WorkStore } from "../store/store.ts";

/** Raised when sandbox/runner changes a verdict. Outcomes stand, but one that is made again runs its programs anew. */
const RUNNER_VERSION = 2;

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
  /** A hash of all about the sandbox that can change a verdict: its limits and, in Docker, its image's content. */
  key(): Promise<string>;
  close(): Promise<void>;
}

/**
 * A sandbox whose results are stored by content. The real one starts only when something has to be run. A worker
 * keeps its results under the key that its coordinator has stored.
 */
export async function storedSandbox(
  store: WorkStore,
  settings: SandboxSettings,
  { log, signal, isWorker = false }: { log: Log; signal?: AbortSignal | undefined; isWorker?: boolean },
): Promise<StoredSandbox> {
  const pinned = await pinnedRuntime(store);
  if (pinned && settings.backend !== "auto" && settings.backend !== pinned.backend) {
    throw otherRuntime(pinned, `the ${settings.backend} sandbox`);
  }
  let started: Sandbox | undefined;
  let starting: Promise<Sandbox> | undefined;

  async function start(): Promise<Sandbox> {
    const { openSandbox } = await import("../sandbox/open.ts");
    started = await openSandbox({ ...settings, backend: pinned?.backend ?? settings.backend }, { log, signal });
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

  /** A finished run can be exported again with no engine, so the id that was last seen is kept. */
  async function imageId(): Promise<unknown> {
    const { imageOf, localImageId } = await import("../sandbox/docker.ts");
    const image = imageOf(settings);
    const known = (await localImageId(image)) ?? (await store.get("image", image));
    const id = known ?? (await real().then(() => localImageId(image)));
    await store.put("image", image, id);
    return id;
  }

  const key = once(async () => {
    if (isWorker) return (await store.get("run", "sandbox")) as string;
    // Packages for a run that is pinned to the embedded sandbox are refused as it starts, and not ignored.
    const isRefused = pinned?.backend === "embedded" && settings.packages?.length;
    const { backend } = pinned && !isRefused ? pinned : (await real()).runtime;
    const { memory_mb, clock_seconds } = settings;
    const hash = contentHash([memory_mb, clock_seconds, backend === "docker" ? await imageId() : null]);
    await store.put("run", "sandbox", hash);
    return hash;
  });

  const running = new Map<string, Promise<unknown>>();
  async function stored<Result>(request: unknown, run: (sandbox: Sandbox) => Promise<Result>): Promise<Result> {
    const address = contentHash([await key(), RUNNER_VERSION, request]);
    const fetch = async (): Promise<unknown> =>
      (await store.getExecution(address)) ?? store.putExecution(address, await run(await real()));
    const result = running.get(address) ?? fetch().finally(() => running.delete(address));
    running.set(address, result);
    return result as Promise<Result>;
  }

  async function close(): Promise<void> {
    await starting?.catch(() => {});
    await started?.close();
  }

  return {
    close,
    key,
    get: async () => ({
      runtime: pinned ?? (await real()).runtime,
      run: (submission) => stored(submission, (sandbox) => sandbox.run(submission)),
      watch: (submission, line) => stored([submission, line], (sandbox) => sandbox.watch(submission, line)),
      analyze: async (tool, input) => (await real()).analyze(tool, input),
      close,
    }),
  };
}
