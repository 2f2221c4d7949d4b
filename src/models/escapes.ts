/**
 * Models write LaTeX and raw line breaks into JSON strings without escaping them. `\cdot` then doesn't parse, and
 * `\frac` parses into a form feed. Here each is escaped, so that the string is read as it was written.
 */

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/gs;
const ESCAPE_OR_CONTROL = /\\u[\da-f]{4}|\\.|\p{Cc}/gisu;

/** Commands that nobody could mean as a tab, a line break or a return followed by a word. */
const SURELY_LATEX =
  /^(times|theta|therefore|tfrac|tilde|triangle\w*|text[a-z]*\s*\{|nabla|notin|nexists|n[lg]eq|nonumber|r[a-z]+)(?![a-z])/;
/** These could be: `\top = 1` is also an indented assignment, and `\nu is the speed` a new line. */
const MAYBE_LATEX = /^(to|top|tau|tanh?|text|nu|ne|neq|neg|not)(?![a-z])/;

function isLatex(before: string, rest: string): boolean {
  if (SURELY_LATEX.test(rest)) return true;
  const command = MAYBE_LATEX.exec(rest)?.[0];
  if (!command) return false;
  if (command.startsWith("t")) return !/\\[nt]$|[\n\t]$/.test(before);
  const after = rest.slice(command.length);
  if (/(\$|[({]|\\\[)$/.test(before) && !/^\s*[=:,]/.test(after)) return true;
  if (/^\s*[$}]|^\\\)|^\.?"$/.test(after)) return true;
  const line = before.split(/\\n|\n/).at(-1) as string;
  if (/^[^$]*\$$/.test(line) && after.includes("$")) return true;
  // No line of code or prose begins with such a word and then an operand.
  return (command.length === 3 || before.endsWith(" ")) && /^ ?[\w\\(-]/.test(after) && !/^\w|^\(|^ ?-=/.test(after);
}

function mendedString(literal: string): string {
  return literal.replace(ESCAPE_OR_CONTROL, (found: string, at: number) => {
    // A constrained decoder may spell out the character that `\frac` or `\beta` began with.
    if (/^(\f|\\u000c)$/i.test(found)) return "\\\\f";
    if (/^([\b]|\\u0008)$/.test(found)) return "\\\\b";
    if (found.length === 1) return JSON.stringify(found).slice(1, -1);
    if (/^\\(["\\/]|u.{4})$/.test(found)) return found;
    const isControl =
      /^\\[tnr]$/.test(found) && !isLatex(literal.slice(Math.max(0, at - 200), at), literal.slice(at + 1));
    return isControl ? found : JSON.stringify(found).slice(1, -1);
  });
}

export function withEscapesMended(json: string): string {
  return json.replace(STRING, mendedString);
}
