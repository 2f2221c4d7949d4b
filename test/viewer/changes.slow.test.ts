import { cpSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { view } from "../../src/index.ts";
import { editRows } from "../exports/rig.ts";
import { copyOf, frozen, rowsOf } from "../release/rig.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
const [CHANGED, REMOVED] = rowsOf(frozen("run", "dialogues.jsonl"));
const REPLY = "What does <b>this</b> return?";

function editedRun() {
  const dir = copyOf("run")("run");
  editRows(dir, "dialogues.jsonl", (rows) => {
    rows[0].turns[1].tutor = REPLY;
    return rows.filter(({ id }) => id !== REMOVED.id);
  });
  return dir;
}

test("a run is compared with its previous/ once it has one", async () => {
  const dir = editedRun();
  const { url, close } = await view({ dir, port: 0 });
  onTestFinished(close);
  const get = async (route) => (await fetch(`${url}api/${route}`)).json();
  expect((await get("status")).hasEarlierCorpus).toBe(false);
  cpSync(frozen("run"), join(dir, "previous"), { recursive: true });
  expect((await get("changes?limit=9&change=removed")).rows).toMatchObject([{ id: REMOVED.id }]);
  await expect(view({ dir, before: join(dir, "sft"), port: 0 })).rejects.toThrow(/holds no run/);
});

test.skipIf(!executablePath)("a changed round stands beside its old self (needs `chromium` on the PATH)", async () => {
  const { url, close } = await view({ dir: editedRun(), before: frozen("run"), port: 0 });
  const browser = await chromium.launch({ executablePath });
  onTestFinished(async () => void (await Promise.all([browser.close(), close()])));
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.goto(`${url}#changes?id=${CHANGED.id}`);
  const replies = page.locator(".versions .tutor > .prose");
  await replies.first().waitFor();
  expect(await replies.allTextContents()).toEqual([CHANGED.turns[1].tutor.replaceAll("`", ""), REPLY]);
  const [old, now] = await Promise.all((await page.locator(".versions .round").all()).map((at) => at.boundingBox()));
  expect([old.y === now.y, old.x < now.x]).toEqual([true, true]);
  expect(await page.locator("summary", { hasText: /Round \d+ is the same/ }).count()).toBe(CHANGED.turns.length - 1);
});
