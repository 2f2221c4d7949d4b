import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { generate, view } from "../../src/index.ts";
import { casesFile, freshPath, rowsIn, seededFrom, serve, smallCases, useScratch } from "../generate/rig.ts";
import { answer } from "../stand-in/answers.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
const MARKUP = "<img src=x onerror=document.title=1><script>document.title=1</script>";
const sandbox = process.env.DOCKER_HOST && process.env.TUTORFORGE_IMAGE ? "docker" : "embedded";

/** Its replies hold markup, and its first draft of each cites what the student can't see. */
function tutoring(request) {
  const usual = answer(request);
  if (request.agent === "student") return { ...usual, run: `print("${MARKUP}" * 2)` };
  if (request.agent !== "tutor") return usual;
  const isRedraft = request.messages.at(-1).content.includes("reference solution differs");
  return { ...usual, reply: `${isRedraft ? MARKUP : "The reference solution differs."} ${usual.reply}` };
}

describe.skipIf(!executablePath)("in Chromium (skipped without `chromium` on the PATH)", () => {
  useScratch();
  const run = freshPath();
  const cases = smallCases(2).map((kase) => ({ ...kase, problem: `${kase.problem} ${MARKUP}`, split: "test" }));
  const problem = {
    ...{ id: "glad", premises: ["Whoever sings is glad.", `Ann sings. ${MARKUP}`], question: "Is Ann glad?" },
    ...{ premises_fol: ["∀x (Sings(x) → Glad(x))", "Sings(ann)"], question_fol: "Glad(ann)", answer: "yes" },
  };
  const sound = { ...smallCases(3)[2], id: MARKUP, buggy_code: "def add(x):\n    return 3 + x\n" };
  let browser: Browser;

  beforeAll(async () => {
    const { config } = await serve({ answer: tutoring });
    await generate({ inputs: [casesFile([...cases, sound]), casesFile([problem])], out: run, config, sandbox });
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser?.close());

  /** The test fails on any script error, breach of the content policy, foreign request or text taken as markup. */
  async function open(dir: string, hash: string) {
    const { url, close } = await view({ dir, port: 0 });
    const page = await browser.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
    onTestFinished(async () => {
      const planted = await page.locator("main img, main script").count();
      await page.close();
      await close();
      expect([faults, planted]).toEqual([[], 0]);
    });
    await page.goto(`${url}#${hash}`);
    const sees = (selector: string, text: string) => page.locator(selector, { hasText: text }).first().waitFor();
    return { page, sees };
  }

  test("the overview leads from a reason to its rejected items", async () => {
    const { page, sees } = await open(run, "overview");
    await sees(".figures", "2 dialogues, 1 answer");
    await sees(".histogram", String(rowsIn(run, "dialogues.jsonl")[0].turns.length));
    await page.click("a[href^='#rejected?']");
    await sees("h1", MARKUP);
  });

  test("dialogues are found by keyboard, and show diffs, tests, the plan and rejected drafts", async () => {
    const { page, sees } = await open(run, "dialogues");
    await sees("h1", "add-1/quick");
    await page.keyboard.press("j");
    await sees("h1", "add-2/quick");
    await page.keyboard.type("/add-1");
    await sees("h1", "add-1/quick");
    await sees(".tutor > .prose", MARKUP);
    await sees(".experiment .output", MARKUP + MARKUP);
    await sees(".added mark", "+");
    await sees(".student", "1 of 1 test pass");
    await page.click(".tutor .rejected-draft summary");
    await sees(".fields", "The reference solution differs.");
    await page.locator(".round").last().scrollIntoViewIfNeeded();
    await expect.poll(() => page.locator(".plan li:not(.done)").count(), { timeout: 20_000 }).toBe(0);
  });

  test("an answer shows its premises, proof and the completion that is trained on", async () => {
    const { page, sees } = await open(run, "answers");
    await sees(".plan .done", MARKUP);
    await sees(".trace", "Glad(ann)");
    expect(await page.locator(".segment").first().textContent()).toBe('"yes"');
  });

  test("a live run fills in beside its writer, and turns into the finished one", async () => {
    let release = (_?: unknown) => {};
    const held = new Promise((resolve) => {
      release = resolve;
    });
    const { config } = await serve({
      async answer(request) {
        if (request.agent === "student" && JSON.stringify(request.messages).includes("plus 2")) await held;
        return answer(request);
      },
    });
    const out = seededFrom(run);
    const running = generate({ inputs: [casesFile(cases)], out, config, sandbox });
    const { page, sees } = await open(out, "dialogues");
    await sees("h1", "add-1/quick");
    await sees(".top", "in progress");
    expect(await page.locator(".rows button").count()).toBe(1);
    release();
    expect((await running).complete).toBe(true);
    await sees(".top", "finished");
    await sees(".rows", "add-2/quick");
  });
});
