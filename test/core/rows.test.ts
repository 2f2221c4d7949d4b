import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_ROW_LENGTH } from "../../src/core/row.ts";
import { readRows } from "../../src/core/rows.ts";
import { csv, fileOf, jsonl } from "../import/rig.ts";

async function rows(name: string, content: string | Uint8Array, encoding?: string) {
  const found = [];
  for await (const row of readRows(fileOf(name, content), (column) => /^(id|code)$/i.test(column), encoding))
    found.push(row);
  return found;
}
const fieldsOf = async (name, content, encoding?) =>
  (await rows(name, content, encoding)).map((row) => row.fields ?? row.fault);

const RECORDS = [
  { id: "café", code: 'x = "a,b;c"\nprint(x)' },
  { id: "b", code: "}],[{\\" },
];
const TABLE = [["id", "code"], ...RECORDS.map(Object.values)];
const utf16 = (text: string) => Buffer.from(text, "utf16le");

test.each([
  ["plain CSV", "a.csv", csv(TABLE)],
  ["a byte-order mark and CRLF", "a.csv", `\ufeff${csv(TABLE).replaceAll("\n", "\r\n")}`],
  ["old Mac line ends", "a.csv", csv(TABLE).replaceAll("\n", "\r")],
  ["semicolons, announced", "a.csv", `sep=;\n${csv(TABLE, ";")}`],
  ["a space after each comma", "a.csv", csv(TABLE, ", ")],
  ["a title and blank rows", "a.csv", `Week 3, "loops"\n\n${csv(TABLE.toSpliced(2, 0, ["", ""]))}\n\n`],
  ["a header that is repeated", "a.csv", csv(TABLE.toSpliced(2, 0, TABLE[0]))],
  ["tabs in UTF-16", "a.txt", utf16(`\ufeff${csv(TABLE, "\t")}`)],
  ["big-endian UTF-16", "a.jsonl", utf16(`\ufeff${jsonl(RECORDS)}`).swap16()],
  ["JSON lines with blank lines", "a.jsonl", `\n${jsonl(RECORDS).replace("}\n", "}\n\n")}`],
  ["JSON lines named .json", "a.json", jsonl(RECORDS)],
  ["a JSON list", "a.json", JSON.stringify(RECORDS, null, 2)],
  ["a JSON list named .jsonl", "a.jsonl", JSON.stringify(RECORDS)],
  ["a wrapped list", "a.json", JSON.stringify({ cases: RECORDS })],
  ["indented objects, one after another", "a.jsonl", RECORDS.map((row) => JSON.stringify(row, null, 1)).join("\n")],
  ["gzip", "a.jsonl.gz", gzipSync(jsonl(RECORDS))],
])("a file with %s reads like a clean one", async (_, name, content) => {
  expect(await fieldsOf(name, content)).toEqual(RECORDS);
});

const withCell = (hex: string) => Buffer.concat([Buffer.from("id,code\n1,"), Buffer.from(hex, "hex")]);

test.each([
  ["gbk", withCell("c7f3bacd"), "求和"],
  ["windows-1251", withCell("f1f3ecece0"), "сумма"],
  ["windows-1252", withCell("938094"), "“€”"],
  ["utf-16le", utf16("id,code\n1,sum"), "sum"],
])("a file in %s is refused until --encoding names it", async (encoding, bytes, code) => {
  expect(await fieldsOf("a.csv", bytes)).toEqual([expect.stringContaining("--encoding")]);
  expect(await fieldsOf("a.csv", bytes, encoding)).toEqual([{ id: "1", code }]);
});

test("UTF-8 and marked files are read as such, whatever they hold and whatever --encoding says", async () => {
  const table = "id,code\n1,\ufffd\ufffdé";
  for (const encoding of [undefined, "windows-1251"]) {
    for (const content of [table, utf16(`\ufeff${table}`)]) {
      expect(await fieldsOf("a.csv", content, encoding)).toEqual([{ id: "1", code: "\ufffd\ufffdé" }]);
    }
  }
});

test("a bad byte far into a file is named by its line, and no row is read", async () => {
  const bytes = Buffer.from(`id,code\n${`1,${"x".repeat(999)}\n`.repeat(100)}2,café\n`, "latin1");
  expect(await fieldsOf("a.csv", bytes)).toEqual([expect.stringContaining("not UTF-8 text (see line 102)")]);
});

test("a known column that is named twice refuses the table, and any other keeps both cells", async () => {
  expect(await rows("a.csv", "id,code,code\n1,a,b")).toEqual([{ at: ":1", fault: expect.stringContaining('"code"') }]);
  expect(await fieldsOf("a.csv", "id,x,x\n1,a,b")).toEqual([{ id: "1", x: "a", "x column 3": "b" }]);
});

test("numbers keep their digits", async () => {
  const [{ id, code }] = await fieldsOf("a.jsonl", '{"id": 170141183460469231731687303715884105727, "code": 1.0}');
  expect([String(id), String(code)]).toEqual(["170141183460469231731687303715884105727", "1.0"]);
});

test("NaN, as Python writes an empty cell, is no value", async () => {
  expect(await fieldsOf("a.json", '[ {"id": "NaN", "code": NaN}]')).toEqual([{ id: "NaN", code: null }]);
});

test("any text survives each format, wherever the chunks fall", async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a,;"\\{}[]\n é答😀\u2028'), minLength: 1 });
  const property = fc.asyncProperty(fc.array(text, { minLength: 1 }), fc.nat(60), async (texts, shift) => {
    const records = ["p".repeat(65_470 + shift), ...texts].map((code) => ({ id: "i", code }));
    const table = csv([["id", "code"], ...records.map(Object.values)]).replaceAll("\n", "\r\n");
    expect(await fieldsOf("a.csv", table)).toEqual(records);
    expect(await fieldsOf("a.jsonl", jsonl(records))).toEqual(records);
    expect(await fieldsOf("a.json", JSON.stringify(records))).toEqual(records);
  });
  await fc.assert(property, { seed: 1, numRuns: 8 });
});

test("a bad line is named by its number, and the rest are read", async () => {
  expect(await rows("a.jsonl", '{"id": "a"\n\n[1]\n{"id": "b"}\n')).toEqual([
    { at: ":1", fault: expect.stringContaining("not valid JSON") },
    { at: ":3", fault: expect.stringContaining("not a JSON object") },
    { at: ":4", fields: { id: "b" } },
  ]);
});

test("a row with too many cells is a fault, and an open quote costs only its own row", async () => {
  expect(await rows("a.csv", 'id,code\n1,f(a, b)\n2,x\n3,"open\n4,y\n')).toEqual([
    { at: ":2", fault: expect.stringContaining("3 cells, and the header 2") },
    { at: ":3", fields: { id: "2", code: "x" } },
    { at: ":4", fault: expect.stringContaining("never closes") },
    { at: ":5", fields: { id: "4", code: "y" } },
  ]);
});

test("an open quote is not closed by a later row's, and the rest of its cell makes no row", async () => {
  expect(await fieldsOf("a.csv", 'id,code\n1,"if x:\n  pass\n2,y\n3,"a, b"\n4,5" nail\n')).toEqual([
    expect.stringContaining("never closes"),
    expect.stringContaining("belong to row 2"),
    { id: "2", code: "y" },
    { id: "3", code: "a, b" },
    { id: "4", code: '5" nail' },
  ]);
});

test("a quote that runs into the next cell of its line is a fault", async () => {
  expect(await fieldsOf("a.csv", '"id","code"\n"1,"x"\n"2","y"')).toEqual([
    expect.stringContaining("never closes"),
    { id: "2", code: "y" },
  ]);
});

test("a JSON list that is cut short keeps its whole items", async () => {
  expect(await fieldsOf("a.json", '[{"id": "a"}, {"id": "b')).toEqual([
    { id: "a" },
    expect.stringContaining("not valid"),
  ]);
});

test("rows past the limits on size and nesting are refused, and the next is read", async () => {
  const content = `{"id": ${"[".repeat(100_000)}}\n{"id": "${"x".repeat(MAX_ROW_LENGTH)}"}\n{"id": "b"}\n`;
  expect(await fieldsOf("a.jsonl", content)).toEqual([
    expect.stringContaining("limit of 100 levels"),
    expect.stringContaining("limit of 8,000,000 characters"),
    { id: "b" },
  ]);
});

test("a binary or damaged file is a fault that holds no path", async () => {
  expect(await fieldsOf("a.csv", Buffer.from([80, 75, 3, 4, 0, 0]))).toEqual([expect.stringContaining("not a text")]);
  expect(await fieldsOf("a.csv.gz", "id,code")).toEqual([expect.stringMatching(/^[^/]*can't be read[^/]*$/)]);
});
