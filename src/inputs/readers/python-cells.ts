import { parseExactly } from "../../core/json-rows.ts";

const STRING = /'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"/;
const TOKEN = new RegExp(`(${STRING.source})(\\s+(?=['"]))?|\\b(True|False|None)\\b`, "g");
const WORDS: Record<string, string> = { True: "true", False: "false", None: "null" };
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "'": "'", '"': '"', "\\": "\\" };

function stringOf(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(/\\(x[\da-f]{2}|u[\da-f]{4}|U000[\da-f]{5}|.)/g, (whole, code: string) =>
      code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? whole),
    );
}

/**
 * pandas writes a list or a dict to a CSV file as Python would print it, and an array's texts with no commas between.
 * Throws a SyntaxError for what JSON has no form for.
 */
export function parsePrinted(text: string): unknown {
  const json = text.replace(TOKEN, (_, literal: string | undefined, gap: string | undefined, word: string) =>
    literal === undefined ? (WORDS[word] as string) : JSON.stringify(stringOf(literal)) + (gap ? "," : ""),
  );
  return parseExactly(json.replace(/,\s*\]$/, "]"));
}
