import { readProgram } from "./program.ts";

/** A program's tokens, each line led by its depth. */
function symbolsOf(code: string): string[] {
  return readProgram(code).lines.flatMap(({ depth, tokens }) => [`\n${depth}`, ...tokens.map(({ key }) => key)]);
}

/** How many tokens must be added, removed or replaced to turn one program into the other. */
export function tokenDistance(from: string, to: string): number {
  const [a, b] = [symbolsOf(from), symbolsOf(to)];
  let head = 0;
  while (head < a.length && a[head] === b[head]) head++;
  while (Math.min(a.length, b.length) > head && a.at(-1) === b.at(-1)) {
    a.pop();
    b.pop();
  }
  const others = b.slice(head);
  let row = Array.from({ length: others.length + 1 }, (_, index) => index);
  for (const symbol of a.slice(head)) {
    const next = [(row[0] as number) + 1];
    for (const [index, other] of others.entries()) {
      const replaced = (row[index] as number) + Number(symbol !== other);
      next.push(Math.min(replaced, (row[index + 1] as number) + 1, (next[index] as number) + 1));
    }
    row = next;
  }
  return row.at(-1) as number;
}
