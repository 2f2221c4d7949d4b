import { pino } from "pino";
import type { Log, Progress } from "../core/log.ts";

export interface Display {
  log: Log;
  show(progress: Progress): void;
  clear(): void;
}

const BAR_WIDTH = 24;
const TERMINAL_REDRAW_MS = 100;
const FILE_REDRAW_MS = 10_000;

function progressLine({ stage, done, total, note }: Progress): string {
  if (total === 0) return `${stage} ${done} ${note}`;
  const filled = Math.round(Math.min(1, done / total) * BAR_WIDTH);
  return `${stage} ${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${done}/${total} ${note}`;
}

/**
 * Shares stderr between logs and a progress bar. TUTORFORGE_LOG names a pino level, and then pino's own JSON lines
 * are written in place of sentences.
 */
export function openDisplay(printable: (text: string) => string): Display {
  const { stderr } = process;
  const asked = process.env.TUTORFORGE_LOG ?? "";
  const asJson = asked === "silent" || asked in pino.levels.values;
  let barIsShown = false;
  let drawnAt = stderr.isTTY ? 0 : Date.now();

  function clear(): void {
    if (barIsShown) stderr.write("\r\x1b[K");
    barIsShown = false;
  }

  function write(line: string): void {
    clear();
    if (asJson) return void stderr.write(line);
    const { level, id, msg, stack } = JSON.parse(line);
    const label = level >= 50 ? "error: " : level >= 40 ? "warning: " : "";
    stderr.write(`${printable(`${label}${id ? `${id}: ` : ""}${stack ?? msg}`)}\n`);
  }

  function show(progress: Progress): void {
    if (asJson || Date.now() - drawnAt < (stderr.isTTY ? TERMINAL_REDRAW_MS : FILE_REDRAW_MS)) return;
    drawnAt = Date.now();
    const line = printable(progressLine(progress));
    barIsShown = stderr.isTTY;
    stderr.write(stderr.isTTY ? `\r${line.slice(0, (stderr.columns || 80) - 1)}\x1b[K` : `${line}\n`);
  }

  return { log: pino({ level: asJson ? asked : "info", base: null }, { write }), show, clear };
}
