const BLOCK_OPENER = /^[ \t]*(?:for|def)\b.*:[ \t]*(?:#.*)?\n(?=(?:[ \t]*(?:#.*)?\n)*([ \t]+))/gm;

/** The program with a call of `_tick` in each loop and function, by which sandbox/screen.py stops a runaway. */
export function withTicks(code: string): string {
  return code
    .replace(BLOCK_OPENER, (header, indent) => `${header}${indent}_tick(locals())\n`)
    .replace(/^([ \t]*while\b)(?!.*:=)/gm, "$1 _tick(locals()) and ")
    .replace(/^([ \t]*while\b)(?=.*:=)(.*):/gm, "$1 _tick(locals()) and ($2):");
}
