import { lineNumberAt, readProgram } from "../python/program.ts";
import { inOrder, type Splice, spliced } from "../python/splice.ts";
import type { AdmittedCase, Bug, Edit } from "./case.ts";

/** Splices address a program that ends with a line end. Stored edits address the case's code as it is. */

export function editsOf(code: string, splices: readonly Splice[]): Edit[] {
  const fused: Splice[] = [];
  for (const { kind, start, end, insert } of inOrder(splices)) {
    const last = fused.at(-1);
    if (kind === "add" && last?.kind === "add" && last.start === start) last.insert += insert;
    else fused.push({ kind, start, end, insert });
  }
  return fused.map(({ start, end, insert }) => {
    const head = code.slice(0, start);
    return {
      line: lineNumberAt(code, start),
      column: [...head.slice(head.lastIndexOf("\n") + 1)].length,
      remove: code.slice(start, end),
      insert: start > code.length ? `\n${insert.slice(0, -1)}` : insert,
    };
  });
}

function spliceOf(code: string, { line, column, remove, insert }: Edit): Splice {
  const lines = code.split("\n");
  const head = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column).join("")];
  const start = head.join("\n").length;
  const end = start + remove.length;
  if (start === code.length && insert.startsWith("\n")) {
    return { kind: "add", start: start + 1, end: start + 1, insert: `${insert.slice(1)}\n` };
  }
  if (column > 0) return { kind: "tokens", start, end, insert };
  if (remove === "" && insert.endsWith("\n")) return { kind: "add", start, end, insert };
  if (insert === "" && remove.endsWith("\n")) return { kind: "drop", start, end, insert };
  if (insert === "" && end === code.length) return { kind: "drop", start, end: end + 1, insert };
  return { kind: (remove + insert).trim() === "" ? "indent" : "tokens", start, end, insert };
}

export function fixOf({ buggy_code }: AdmittedCase, bug: Bug): Splice[] {
  return bug.edits.map((edit) => spliceOf(buggy_code, edit));
}

/** The buggy program with every fix but that of `unfixed`. For a rewrite, the correct program. */
export function fixedProgram(kase: AdmittedCase, unfixed?: Bug): string {
  if (kase.evidence.rewrite) return kase.correct_code;
  const splices = kase.evidence.bugs.flatMap((bug) => (bug.id === unfixed?.id ? [] : fixOf(kase, bug)));
  return spliced(readProgram(kase.buggy_code).text, splices);
}
