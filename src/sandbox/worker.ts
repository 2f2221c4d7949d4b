import { readFileSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { SandboxError } from "../core/errors.ts";
import { packagePath } from "../core/package.ts";

/**
 * How a job's process ended. `clock`: a test used up its time. `paused`: the wall clock ran out before that.
 * `stack`: the C stack overflowed. `spoiled`: the worker could not clean up, and must not be used again.
 */
export type End = "exit" | "crash" | "clock" | "paused" | "stack" | "spoiled";

export interface WorkerReply {
  events: unknown[];
  end: End;
}

/** A started process or container, before anything has been said to it. */
export interface Process {
  input: Writable;
  output: Readable;
  errors: Readable;
  /** Whether it keeps Node from exiting. */
  hold(held: boolean): void;
  /** Resolves once it is gone. */
  stop(): Promise<void>;
}

/** One warm Python, which answers one line of JSON with another. */
export interface Worker {
  readonly python: string;
  readonly alive: boolean;
  /** The modules that every job in it finds imported. */
  readonly preloaded: Set<string>;
  ask(request: object, patienceMs: number): Promise<WorkerReply>;
  stop(): Promise<void>;
}

const START_MS = 180_000;

/** The runner's modules, each after those that it imports. */
const RUNNER = [
  "instrument",
  "values",
  "comparisons",
  "console",
  "workspace",
  "guard",
  "frameworks",
  "testing",
  "jobs",
];

export function runnerSources(...more: string[]): { boot: string; sources: Record<string, string> } {
  const read = (name: string): string => readFileSync(packagePath("sandbox", "runner", `${name}.py`), "utf8");
  return { boot: read("boot"), sources: Object.fromEntries([...RUNNER, ...more].map((name) => [name, read(name)])) };
}

/** Sends a new process its first line, and waits until its Python is ready. */
export async function connectWorker(process: Process, greeting: object): Promise<Worker> {
  let waiting: { resolve(line: string): void; reject(error: Error): void } | undefined;
  let failure: SandboxError | undefined;
  let [partial, complaints] = ["", ""];

  function fail(why: string): void {
    failure ??= new SandboxError(`The sandbox ${why}.${complaints && ` It said: ${complaints.trim()}`}`);
    waiting?.reject(failure);
  }

  process.errors.setEncoding("utf8").on("data", (text: string) => {
    complaints = (complaints + text).slice(-1000);
  });
  process.output.setEncoding("utf8").on("data", (text: string) => {
    partial += text;
    if (!text.endsWith("\n")) return;
    waiting?.resolve(partial);
    partial = "";
  });
  process.output.on("close", () => fail("stopped unexpectedly"));
  for (const stream of [process.input, process.output, process.errors]) {
    stream.on("error", (error) => fail(`lost its connection (${error.message})`));
  }

  async function ask(request: object, patienceMs: number): Promise<WorkerReply> {
    if (failure) throw failure;
    const timer = setTimeout(() => fail("stopped answering"), Math.min(patienceMs, 2 ** 31 - 1));
    process.hold(true);
    try {
      const line = await new Promise<string>((resolve, reject) => {
        waiting = { resolve, reject };
        process.input.write(`${JSON.stringify(request)}\n`);
      });
      const reply: WorkerReply = JSON.parse(line);
      if (reply.end === "spoiled") fail("could not clean up after a program");
      return reply;
    } catch {
      fail("gave an answer that can't be read");
      throw failure;
    } finally {
      clearTimeout(timer);
      waiting = undefined;
      process.hold(false);
    }
  }

  try {
    const [ready] = (await ask(greeting, START_MS)).events as [{ python: string }];
    return {
      python: ready.python,
      get alive() {
        return failure === undefined;
      },
      preloaded: new Set(),
      ask,
      stop() {
        fail("was closed");
        return process.stop();
      },
    };
  } catch (error) {
    await process.stop();
    throw error;
  }
}
