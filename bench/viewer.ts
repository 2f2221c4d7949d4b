// How soon a run of 10,000 dialogues opens in Chromium. The folder is made by repeating the rows of a smaller run.
// npm run build && npx tsx bench/viewer.ts RUN_DIR [CHROMIUM]
import { appendFileSync, copyFileSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { view } from "../src/commands/view/view.ts";

const DIALOGUES = 10_000;
const [source, executablePath = "/usr/bin/chromium"] = process.argv.slice(2);
if (source === undefined) throw new Error("Give the folder of a run.");

function multiply(from: string, to: string): void {
  const rowsOf = (file: string): { id: string; case_id?: string }[] =>
    readFileSync(join(from, file), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const [dialogues, cases] = [rowsOf("dialogues.jsonl"), rowsOf("cases.jsonl")];
  for (let copy = 0; copy * dialogues.length < DIALOGUES; copy++) {
    const lines = (rows: typeof cases): string =>
      rows
        .map((row) => ({ ...row, id: `${copy}-${row.id}`, case_id: row.case_id && `${copy}-${row.case_id}` }))
        .map((row) => `${JSON.stringify(row)}\n`)
        .join("");
    appendFileSync(join(to, "dialogues.jsonl"), lines(dialogues.slice(0, DIALOGUES - copy * dialogues.length)));
    appendFileSync(join(to, "cases.jsonl"), lines(cases));
  }
  for (const file of ["manifest.json", "report.json"]) copyFileSync(join(from, file), join(to, file));
}

const dir = mkdtempSync(join(tmpdir(), "tutorforge-viewer-"));
const browser = await chromium.launch({ executablePath });
try {
  multiply(source, dir);
  const figures: Record<string, number> = { megabytes: Math.round(statSync(join(dir, "dialogues.jsonl")).size / 1e6) };
  // Each is timed from navigation, on a new viewer that has read no row.
  for (const [name, hash, selector] of [
    ["overview_ms", "overview", ".figures"],
    ["list_and_first_dialogue_ms", "dialogues", ".round"],
    ["whole_index_ms", "overview", ".histogram"],
  ] as const) {
    const page = await browser.newPage();
    const starting = performance.now();
    const viewer = await view({ dir, port: 0 });
    const started = performance.now();
    figures.start_ms ??= Math.round(started - starting);
    await page.goto(`${viewer.url}#${hash}`);
    await page.waitForSelector(selector, { timeout: 120_000 });
    figures[name] = Math.round(performance.now() - started);
    await page.close();
    await viewer.close();
  }
  console.log(JSON.stringify(figures, null, 2));
} finally {
  await browser.close();
  rmSync(dir, { recursive: true, force: true });
}
