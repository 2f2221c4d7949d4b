import { spawn } from "node:child_process";
import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { dirname, join } from "node:path";
import { packagePath } from "../core/package.ts";
import type { SandboxSettings } from "./settings.ts";
import { connectWorker, runnerSources, type Worker } from "./worker.ts";

const WASM_PAGES_PER_MB = 16;

/** Starts Pyodide in a child process that has no environment and may read only Pyodide and our two scripts. */
export function startEmbedded(settings: SandboxSettings): Promise<Worker> {
  // The permission model compares real paths, and node_modules may be a link.
  const pyodide = dirname(realpathSync(createRequire(import.meta.url).resolve("pyodide/package.json")));
  const scripts = realpathSync(packagePath("sandbox"));
  const flags = [
    process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission",
    `--allow-fs-read=${join(pyodide, "*")}`,
    `--allow-fs-read=${join(scripts, "*")}`,
    "--disallow-code-generation-from-strings",
    "--no-warnings",
    // The main thread has 8 MB: Linux and macOS give that, and node.exe reserves it on Windows.
    "--stack-size=6000",
    `--wasm-max-mem-pages=${settings.memory_mb * WASM_PAGES_PER_MB}`,
  ];
  // In a process group of its own, Ctrl-C reaches only the parent, which can then finish what is in flight.
  const child = spawn(process.execPath, [...flags, join(scripts, "embedded.mjs"), pyodide], {
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
    env: {},
    cwd: scripts,
    detached: true,
    windowsHide: true,
  });
  const [errors, input, output] = child.stdio.slice(2) as unknown as [Socket, Socket, Socket];
  const gone = new Promise<void>((resolve) => child.once("close", () => resolve()));
  child.on("error", (error) => output.destroy(error));

  function hold(held: boolean): void {
    for (const handle of [child, input, output, errors]) {
      if (held) handle.ref();
      else handle.unref();
    }
  }

  async function stop(): Promise<void> {
    // Letting go of the request in flight, if any, comes first.
    await new Promise(setImmediate);
    hold(true);
    child.kill("SIGKILL");
    await gone;
  }

  return connectWorker({ input, output, errors, hold, stop }, runnerSources());
}
