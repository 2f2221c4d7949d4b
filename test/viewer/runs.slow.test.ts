import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/core/package.ts";
import type { Report } from "../../src/corpus/report/report.ts";
import { generate, view } from "../../src/index.ts";
import { editRows } from "../exports/rig.ts";
import {
  casesFile,
  copyOf,
  editedPrompt,
  fileOf,
  freshPath,
  seededFrom,
  serve,
  smallCase,
  useScratch,
} from "../generate/rig.ts";
import { answer } from "../stand-in/answers.ts";
import { tagged } from "../stand-in/tutoring.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
const sandbox = process.env.DOCKER_HOST && process.env.TUTORFORGE_IMAGE ? "docker" : "embedded";

const CASES = [
  { ...smallCase(1), problem: "Return the number plus 1. Don't print it." },
  {
    ...smallCase(2),
    buggy_code: "def add(x):\n    running_sum = int(x) - 2\n    return running_sum\n",
    correct_code: "def add(x):\n    running_sum = int(x) + 2\n    return running_sum\n",
  },
  smallCase(3),
];
const UNSOUND = { ...smallCase(4), correct_code: "def add(x):\n    return x * 44\n" };
const logic = (id: string, name: string, gold: string) => ({
  ...{ id, premises: [`Whoever is ${id} is glad.`, `${name} is ${id}.`], question: `Is ${name} glad tonight?` },
  ...{ premises_fol: [`∀x (Is_${id}(x) → Glad(x))`, `Is_${id}(a)`], question_fol: "Glad(a)", answer: gold },
});
const PROBLEMS = [logic("singing", "Ann", "yes"), logic("dancing", "Bo", "no")];

const isAbout = (request, number: number) => JSON.stringify(request.messages).includes(`number plus ${number}.`);

/** Its first draft of each opening asks two questions, and with `stubborn` cases it never grants the first step. */
function tutoring(request, stubborn = [3]) {
  const usual = answer(request) as { reply: string; decisions: { step: number }[] };
  if (request.agent !== "tutor") return usual;
  const prompt = request.messages.at(-1).content;
  const isOpening = !/^Tutor: /m.test(tagged(prompt, "history"));
  if (isOpening && !prompt.includes("marzipan")) return { ...usual, reply: `Fond of marzipan? ${usual.reply}` };
  if (!stubborn.some((number) => isAbout(request, number))) return usual;
  return { ...usual, decisions: usual.decisions.map(({ step }) => ({ step, demonstrated: false })) };
}

/** A stand-in that keeps the second case's tutor waiting. */
async function holding(stubborn?: number[]) {
  let release = (_?: unknown) => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  onTestFinished(() => release());
  const { config } = await serve({
    async answer(request) {
      if (request.agent === "tutor" && isAbout(request, 2)) await held;
      return tutoring(request, stubborn);
    },
  });
  return { config: { ...config, tutoring: TUTORING, sandbox: { backend: sandbox } } as const, release };
}

const TUTORING = { variants: { sure: { correct: 1 } }, max_rounds: 5, regenerations: 1 };

describe.skipIf(!executablePath)("a run's pages in Chromium (skipped without `chromium` on the PATH)", () => {
  useScratch();
  const run = freshPath();
  let [inputs, report, browser]: [string[], Report, Browser] = [[], undefined, undefined];

  beforeAll(async () => {
    const { config } = await serve({ answer: (request) => tutoring(request) });
    inputs = [casesFile([...CASES, UNSOUND]), casesFile(PROBLEMS)];
    report = await generate({ inputs, out: run, config: { ...config, tutoring: TUTORING }, sandbox });
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser?.close());

  async function open(dir: string, hash: string, viewport = { width: 1400, height: 800 }) {
    const { url, close } = await view({ dir, port: 0 });
    const page = await browser.newPage({ viewport });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      await close();
      expect(faults).toEqual([]);
    });
    const go = (to: string) => page.goto(`${url}#${to}`);
    await go(hash);
    const sees = (selector: string, text: string | RegExp) =>
      page.locator(selector, { hasText: text }).first().waitFor();
    const soon = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 30_000 });
    return { page, go, sees, soon, listed: () => soon(() => page.locator(".rows strong").allTextContents()) };
  }

  test("a regeneration is counted truly, and an open record follows it to its rejection", async () => {
    const out = copyOf(run);
    const { page, go, sees } = await open(out, "dialogues?id=add-2/sure");
    await sees("h1", "add-2/sure");
    const { config, release } = await holding([2, 3]);
    const running = generate({ inputs, out, config: { ...config, prompts: editedPrompt("tutor") } });
    await sees(".moved", "hasn't finished this yet");
    await go("overview");
    await sees("h2", "4 of 5 items done, 1 to go");
    await sees(".figures", "1 dialogue, 1 answer");
    await sees(".figures", "0 errored, 1 unfinished");
    await go("answers");
    await sees(".detail", "Is Ann glad tonight?");
    await go("dialogues?id=add-2/sure");
    await sees(".moved", "hasn't finished this yet");
    release();
    await running;
    await sees(".moved", /has been rejected.*steps open: 1/);
    await sees(".top", "finished");
    await page.click(".moved a");
    await sees("h2", "Why it was left out");
  });

  test("an interrupted regeneration is shown as stopped, with all that was spent", async () => {
    const [out, stop] = [copyOf(run), new AbortController()];
    const { page, go, sees } = await open(out, "overview");
    await sees(".top", "finished");
    const { config, release } = await holding();
    const running = generate({
      inputs,
      out,
      config: { ...config, prompts: editedPrompt("tutor") },
      signal: stop.signal,
    });
    await sees("h2", "1 to go");
    stop.abort();
    release();
    const { cost_usd } = await running;
    expect(cost_usd).toBeGreaterThan(report.cost_usd);
    await sees(".top", "stopped");
    await sees(".notice", `run the same generate command again, with --out ${out}`);
    await sees(".figures", "1 unfinished");
    const status = await (await page.request.get(new URL("/api/status", page.url()).href)).json();
    expect(status.run.overview.cost_usd).toBe(cost_usd);
    await go("dialogues?id=add-2/sure");
    await sees("h1", "add-2/sure");
  });

  test("a killed run turns from in progress to stopped, and a record that was waited for appears when it resumes", async () => {
    const out = seededFrom(run);
    const { config, release } = await holding();
    const flags = ["generate", ...inputs, "--out", out, "--config", fileOf("config.json", JSON.stringify(config))];
    const child = spawn(process.execPath, [packagePath("dist", "src", "cli", "main.js"), ...flags], {
      stdio: "ignore",
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const { go, sees } = await open(out, "overview");
    await sees("h2", "4 of 5 items done");
    await sees(".top", "in progress");
    child.kill("SIGKILL");
    await once(child, "exit");
    await sees(".top", "stopped");
    await sees(".notice", /1 item to go.*killed.*To resume.*cut off may have cost/);
    await go("dialogues?id=add-2/sure");
    await sees(".moved", "not in the folder");
    release();
    await generate({ inputs, out, config });
    await sees("h1", "add-2/sure");
  });

  test("a search finds whole words in all that a page shows, and marks them", async () => {
    const { page, go, sees, listed } = await open(run, "dialogues?q=running_sum");
    await listed().toEqual(["add-2/sure"]);
    await sees(".code .found", "running_sum");
    await page.fill("[type=search]", "print");
    await listed().toEqual(["add-1/sure"]);
    await page.fill("[type=search]", "int");
    await listed().toEqual(["add-2/sure"]);
    await sees(".rows .found", /^int$/);
    await page.fill("[type=search]", '"of marzipan"');
    await listed().toEqual(["add-1/sure", "add-2/sure"]);
    await sees(".fields .found", "of marzipan");
    await go("answers?q=tonight");
    await sees(".detail .found", "tonight");
    await go("rejected?q=tonight");
    await listed().toEqual(["dancing"]);
    await go("rejected?q=arises");
    await sees(".plan .found", "arises");
  });

  test("each count of what a check caught leads to just those drafts", async () => {
    const { page, go, sees, soon } = await open(run, "overview");
    expect(report.checks).toContainEqual(expect.objectContaining({ check: "one_question", caught: 4 }));
    for (const { check, caught } of report.checks.toSorted((a, b) => a.caught - b.caught)) {
      await go("overview");
      await page.locator("a[href^='#drafts?']", { hasText: check }).click();
      await soon(() => page.locator(".rows button").count()).toBe(caught);
    }
    await go("drafts?check=one_question");
    await sees(".fields", "Fond of marzipan?");
    await sees(".panel", /Accepted in its place.*exchange number 1/);
    await page.getByText("Open the dialogue").click();
    await sees(".tutor", "exchange number 1");
    await go("rejected?caught=one_question");
    await soon(() => page.locator(".rows strong").allTextContents()).toEqual(["add-3/sure"]);
  });

  test("a rejection shows the plan, program or question that its reason is about", async () => {
    const { go, sees } = await open(run, "rejected?id=add-3/sure");
    await sees(".finding", "steps open: 1");
    await sees(".plan .open", "Compare what a failing test gives");
    await sees(".code", "return x - 3");
    await sees(".tutor", "exchange number 1");
    await go("rejected?id=dancing");
    await sees(".panel", "Is Bo glad tonight?");
    await go("rejected?id=add-4");
    await sees(".code", "return x * 44");
    await sees("td", "add(100)");
  });

  test("a link to a far row opens it in place, the plan stays in sight, and PageDown scrolls the record", async () => {
    const long = copyOf(run);
    rmSync(join(long, "run.db"));
    editRows(long, "dialogues.jsonl", ([row]) =>
      Array.from({ length: 130 }, (_, at) => ({ ...row, id: `row-${at + 1}/sure` })),
    );
    const { page, sees, soon } = await open(long, "dialogues?id=row-71/sure", { width: 1100, height: 600 });
    const isInSight = (selector: string) => async () => {
      const { y, height } = await page.locator(selector).first().boundingBox();
      return y >= 0 && y + height <= 600;
    };
    const scrolled = (selector: string) => page.locator(selector).evaluate((pane) => pane.scrollTop);
    await sees(".rows [aria-current=true]", "row-71/sure");
    await soon(isInSight(".rows [aria-current=true]")).toBe(true);
    await page.locator(".rows button", { hasText: "row-72/sure" }).click();
    await sees("h1", "row-72/sure");
    const listAt = await scrolled(".rows");
    await page.keyboard.press("PageDown");
    await soon(() => scrolled(".detail")).toBeGreaterThan(300);
    expect(await scrolled(".rows")).toBe(listAt);
    await soon(isInSight(".plan li")).toBe(true);
    await page.setViewportSize({ width: 420, height: 600 });
    await soon(isInSight(".plan li")).toBe(true);
  });
});
