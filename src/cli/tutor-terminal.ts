import { statSync } from "node:fs";
import { createInterface, type Interface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import type { Said, TutorEvent } from "../commands/tutor/conversation.ts";
import type { TutorOptions, TutorSession } from "../commands/tutor/tutor.ts";
import { EncodingError, readTextFile } from "../core/encoding.ts";
import { plural } from "../core/text.ts";
import { numbered } from "../tutoring/case-text.ts";
import { printable } from "./act.ts";

const MAX_PROGRAM_BYTES = 100_000;

const HELP = `Type a message and press Enter, or:
  /code [message]  send your whole program: type or paste it, then /end on a line of its own
  /file PATH       send the program in a file
  /try PYTHON      run an expression beside your program, and show the tutor what it gives
  /show            show the problem, your latest program and its result
  /retry           send a turn that got no answer again
  /quit            leave`;

function programIn(typed: string, encoding: string | undefined): { code: string } | { fault: string } {
  const path = typed.replace(/^(["'])(.*)\1$/, "$2");
  if (path === "") return { fault: "Name the file, as in /file solution.py." };
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return { fault: `${path} is not a file.` };
    if (stats.size > MAX_PROGRAM_BYTES) return { fault: `${path} is over ${plural(MAX_PROGRAM_BYTES, "byte")}.` };
    const code = readTextFile(path, encoding);
    return code.trim() === "" ? { fault: `${path} is empty.` } : { code };
  } catch (error) {
    if (error instanceof EncodingError) return { fault: `${error.message} Or start again with --encoding.` };
    return { fault: `${path} can't be read (${(error as NodeJS.ErrnoException).code}). Check the path.` };
  }
}

/** In a terminal, lines can be edited and recalled with the arrow keys. Piped ones get no prompt. */
function openKeyboard(
  input: Readable & { isTTY?: boolean },
  output: Writable & { isTTY?: boolean },
  signal: AbortSignal,
): { lines: Interface; prompt(text: string): void } {
  const terminal = Boolean(input.isTTY && output.isTTY);
  const lines = createInterface({ input, output, signal, terminal, crlfDelay: Number.POSITIVE_INFINITY });
  let isTyped = Boolean(input.isTTY);
  lines.on("close", () => {
    isTyped = false;
  });
  // While it edits lines, readline takes Ctrl-C for itself.
  lines.on("SIGINT", () => process.emit("SIGINT", "SIGINT"));
  function prompt(text: string): void {
    if (!isTyped) return;
    lines.setPrompt(text);
    lines.prompt(true);
  }
  return { lines, prompt };
}

/** The person's side of a session: typed or piped lines become turns, and events become text. */
export function openDesk(
  input: Readable & { isTTY?: boolean },
  output: Writable & { isTTY?: boolean },
  signal: AbortSignal,
  encoding?: string,
): Required<Pick<TutorOptions, "student" | "onEvent">> {
  const page = { problem: "", code: "", result: "" };
  const say = (text: string): void => void output.write(`${printable(text)}\n\n`);
  const show = (): void => say([page.problem.trim(), numbered(page.code), page.result].join("\n\n"));

  function onEvent(event: TutorEvent): void {
    if (event.kind === "opening") {
      Object.assign(page, event);
      say(`Case ${event.case_id}`);
      show();
      say(HELP);
    } else if (event.kind === "run") {
      Object.assign(page, event);
      say(event.result);
    } else if (event.kind === "experiment") say(`${event.source && `>>> ${event.source}\n`}${event.output}`);
    else if (event.kind === "reply") say(`Tutor: ${event.reply}`);
    else say(`${event.reason}\nYour turn is kept. Type /retry, or add to it.`);
  }

  /** The turn that a line makes, if it makes one. */
  function turnOf(line: string, command: string | undefined, rest: string): Said | null {
    if (command === undefined) return line.trim() === "" ? null : { message: line };
    if (command === "retry") return {};
    if (command === "try" && rest !== "") return { run: rest };
    if (command === "file") {
      const read = programIn(rest, encoding);
      if ("code" in read) return read;
      say(read.fault);
    } else if (command === "show") show();
    else say(HELP);
    return null;
  }

  async function* turns(): AsyncGenerator<Said> {
    const { lines, prompt } = openKeyboard(input, output, signal);
    let draft: { message: string; code: string } | null = null;
    try {
      prompt("You: ");
      for await (const line of lines) {
        const [, command, rest = ""] = /^\/([a-z]+)(?:\s+(.*))?$/.exec(line.trim()) ?? [];
        if (draft && command !== "end") draft.code += `${line}\n`;
        else if (command === "code") draft = { message: rest, code: "" };
        else if (command === "quit" || command === "exit") return;
        else {
          const said: Said | null = draft ?? turnOf(line, command, rest);
          draft = null;
          if (said) yield said;
        }
        prompt(draft ? "" : "You: ");
      }
      if (draft && !signal.aborted) yield draft;
    } finally {
      lines.close();
    }
  }

  return { student: turns(), onEvent };
}

export function describeSession({
  turns,
  plan,
  demonstrated,
  passed,
  finished,
  unanswered,
  stopped,
}: TutorSession): string {
  const rounds = plural(turns.length, "round");
  if (finished) return `Finished in ${rounds}: every test passes.`;
  const steps =
    plan.steps.length > 0 ? `, with ${demonstrated.length} of ${plural(plan.steps.length, "step")} done` : "";
  return [
    `Left after ${rounds}${steps}. ${passed ? "Every test passes." : "A test still fails."}`,
    ...(unanswered ? ["Your last turn got no answer."] : []),
    ...(stopped ? [stopped] : []),
  ].join(" ");
}
