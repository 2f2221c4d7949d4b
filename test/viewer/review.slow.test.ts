import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { review, view } from "../../src/index.ts";
import { copyOf, rowsOf } from "../release/rig.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
const NOTE = "<b>Too</b> blunt: say why, don't fix.";

test.skipIf(!executablePath)("a corpus is reviewed by keyboard (skipped without `chromium` on the PATH)", async () => {
  const dir = copyOf("run")("run");
  const { likeliest, sample } = (await review({ dir })).next;
  const [dialogue] = rowsOf(join(dir, "dialogues.jsonl"));
  const [viewer, browser] = await Promise.all([view({ dir, port: 0 }), chromium.launch({ executablePath })]);
  onTestFinished(async () => void (await Promise.all([browser.close(), viewer.close()])));
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  const shows = (id: string) => page.locator("h1").getByText(id, { exact: true }).waitFor();
  const saved = () => rowsOf(join(dir, "reviews.jsonl"));
  const { keyboard } = page;

  await page.goto(`${viewer.url}#review`);
  await shows(likeliest[0].id);
  await keyboard.type("mAda\n");
  await keyboard.down("d");
  await shows(likeliest[1].id);
  // It is still held, and must not drop the next item.
  await keyboard.down("d");
  await keyboard.up("d");
  await keyboard.press("u");
  await page.getByText("dropped by Ada").waitFor();
  expect(saved()).toMatchObject([{ id: likeliest[0].id, decision: "drop", reviewer: "Ada" }]);
  expect((await review({ dir })).dropped).toEqual([likeliest[0].id]);
  await keyboard.press("y");
  await shows(likeliest[1].id);

  await page.goto(`${viewer.url}#dialogues?id=${encodeURIComponent(dialogue.id)}`);
  await page.getByRole("link", { name: "Review this" }).click();
  await page.getByText("No round is marked").waitFor();
  await shows(dialogue.id);
  for (const key of ["ArrowDown", "ArrowDown", "r"]) await keyboard.press(key);
  await page.route("**/api/review", (route) => route.abort(), { times: 1 });
  await keyboard.type(`${NOTE}\n`);
  await page.getByRole("alert").waitFor();
  expect([saved().length, await page.getByLabel("Note").inputValue()]).toEqual([2, NOTE]);
  await keyboard.press("r");
  await page.getByText("was sent back").waitFor();
  expect(saved()[2]).toMatchObject({ id: dialogue.id, decision: "redo", turn: 2, note: NOTE, reviewer: "Ada" });

  await keyboard.press("s");
  await shows(sample.find((id) => ![dialogue.id, likeliest[0].id].includes(id)));
  const stale = { id: dialogue.id, decision: "keep", content: "what another tab once showed" };
  const refusal = await page.request.post(`${viewer.url}api/review`, { data: stale });
  expect([(await refusal.json()).error, saved().length, errors]).toEqual([
    expect.stringContaining("Read it again"),
    3,
    [],
  ]);
});
