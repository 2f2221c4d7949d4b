import { isLosslessNumber } from "lossless-json";
import { isFields } from "../../core/json-rows.ts";
import { Named } from "../../core/records.ts";
import type { Fields } from "../../core/row.ts";
import { columnWords, isNamingColumn, isPersonalColumn } from "../privacy/columns.ts";

/** Remarks may name anyone, and with an id or a time, a row can be traced to its student. */
const UNSAFE = /(^| )(comments?|feedback|notes?|remarks?|id|uuid|url|time|timestamp|date|at|grade|score|marks?)$/;
const LOOKS_LIKE_A_NAME = /^\p{Lu}\p{Ll}+,?( \p{Lu}[\p{L}'’.-]*){1,3}$/u;
const HOLDS_TITLES = /course|class|topic|title|unit|module|chapter|category|concept|skill|term|level|type|tag/;
const MOST_CHARACTERS = 60;

function labelOf(value: unknown): string {
  if (Array.isArray(value)) return value.every((item) => labelOf(item) !== "") ? value.map(labelOf).join(", ") : "";
  const isScalar = ["string", "boolean"].includes(typeof value) || isLosslessNumber(value);
  const text = isScalar ? String(value).trim() : "";
  return text.length > MOST_CHARACTERS || /[\n\p{Surrogate}]/u.test(text) ? "" : text;
}

function entriesOf(column: string, value: unknown): [string, unknown][] {
  if (!/^meta(data)?$/i.test(column)) return [[column, value]];
  const named = Named.array().safeParse(value).data;
  return named?.map(({ name, value }) => [name, value]) ?? (isFields(value) ? Object.entries(value) : []);
}

/** The short labels among a row's unused columns, such as its course or difficulty. Nothing about a person is one. */
export function metadataOf(fields: Fields, unused: readonly string[]): Named[] {
  const own = Object.entries(fields).filter(([column]) => isNamingColumn(column));
  const names = new Set(own.flatMap(([, value]) => columnWords(labelOf(value)).match(/\p{L}{3,}|\d{4,}/gu) ?? []));
  const isSafe = ({ name, value }: Named): boolean => {
    const words = columnWords(name);
    if (value === "" || words === "" || isPersonalColumn(name, value) || UNSAFE.test(words)) return false;
    const namesStudent = columnWords(value)
      .split(" ")
      .some((word) => names.has(word));
    return !namesStudent && (HOLDS_TITLES.test(words) || !LOOKS_LIKE_A_NAME.test(value));
  };
  return unused
    .flatMap((column) => entriesOf(column, fields[column]))
    .map(([name, value]) => ({ name: name.trim(), value: labelOf(value) }))
    .filter(isSafe);
}
