export function unixLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Cuts at a code point, so that no half of a surrogate pair is left. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${[...text.slice(0, length)].slice(0, -1).join("")}…`;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A Markdown code span, whatever backticks it holds. */
export function span(code: string): string {
  const ticks = "`".repeat(Math.max(0, ...(code.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return ticks.length === 1 ? `\`${code}\`` : `${ticks} ${code} ${ticks}`;
}

/** A path as one word of a command that is shown for pasting into a shell. */
export function shellWord(path: string): string {
  return /^[\w@%+=:,./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}
