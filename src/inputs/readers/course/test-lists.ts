import { parse } from "yaml";
import { isFields } from "../../../core/json-rows.ts";
import type { Test } from "../../../sandbox/sandbox.ts";
import { testOf } from "../case-rows.ts";
import { asList } from "../cells.ts";
import { type Entry, readText } from "../files.ts";
import { nameWords, stemOf } from "./names.ts";

/** The tests in a file such as tests.json. Empty if any is in a form that we don't know, and the file is passed over. */
export async function listedTests({ path, place }: Entry): Promise<Test[]> {
  if (!/\.(json|ya?ml)$/i.test(path) || !/(^| )(tests?|(test)?cases|io)( |$)/.test(nameWords(stemOf(path)))) return [];
  try {
    const text = await readText(place);
    const items = asList(/\.json$/i.test(path) ? text : JSON.stringify(parse(text, { logLevel: "error" }))) ?? [];
    const [only] = items.length === 1 && isFields(items[0]) ? Object.values(items[0]).filter(Array.isArray) : [];
    return (only ?? items)
      .map((item) => (isFields(item) ? { output: item.expected_output ?? item.expected, ...item } : item))
      .map(testOf);
  } catch {
    return [];
  }
}
