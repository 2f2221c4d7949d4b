import { CommanderError } from "commander";
import { messageOf, TutorforgeError, UserError } from "../core/errors.ts";
import type { Log, Progress } from "../core/log.ts";

/** What the terminal lends to a job. They fit `RunOptions`. */
export interface Terminal {
  log: Log;
  signal: AbortSignal;
  onProgress(progress: Progress): void;
}

export interface Action<Document> {
  run(terminal: Terminal): Promise<Document>;
  /** The document as a person reads it. */
  describe(document: Document): string | Promise<string>;
  /** False makes the exit code 1. */
  isDone?(document: Document): boolean;
}

/** Models and users wrote some of what is printed, so it must not be able to drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}

/** Runs a command's job: progress and logs to stderr, its result to stdout, Ctrl-C to its signal. */
export async function act<Document>(flags: { json?: boolean }, action: Action<Document>): Promise<void> {
  const { openDisplay } = await import("./display.ts");
  const display = openDisplay(printable);
  const interruption = new AbortController();
  let interruptedAt = 0;
  const interrupt = (): void => {
    // npm passes on the Ctrl-C that the terminal has already sent, so one key press can arrive twice.
    if (interruptedAt > 0 && Date.now() - interruptedAt > 500) process.exit(1);
    if (interruptedAt > 0) return;
    interruptedAt = Date.now();
    display.log.info({}, "Stopping. Press Ctrl-C again to stop at once.");
    interruption.abort();
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  // A reader such as `head` may leave early.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  try {
    const terminal = { log: display.log, signal: interruption.signal, onProgress: display.show };
    const document = await action.run(terminal).finally(display.clear);
    const text = flags.json ? JSON.stringify(document, null, 2) : printable(await action.describe(document));
    process.stdout.write(`${text}\n`);
    process.exitCode = action.isDone?.(document) === false ? 1 : 0;
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
  }
}

/** Exit 2 when the call or its input is wrong, and 1 otherwise. With --json, stdout still gets one document. */
export function reportFailure(error: unknown, { printed = false } = {}): void {
  const isUsers = error instanceof UserError || error instanceof CommanderError;
  const expected = isUsers || error instanceof TutorforgeError;
  const message = messageOf(error);
  if (!printed) process.stderr.write(`${printable(expected ? message : ((error as Error).stack ?? message))}\n`);
  if (process.argv.includes("--json")) {
    const type = isUsers ? UserError.name : (error as Error).name;
    process.stdout.write(`${JSON.stringify({ error: { type, message } }, null, 2)}\n`);
  }
  process.exitCode = isUsers ? 2 : 1;
}
