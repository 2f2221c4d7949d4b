import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { evaluate, generate, mix, view } from "../../src/index.ts";
import { allFiles, casesFile, freshPath, rowsIn, seededFrom, serve, smallCases, useScratch } from "../generate/rig.ts";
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
  const [run, evaluation] = [freshPath(), freshPath()];
  const cases = smallCases(2).map((kase) => ({ ...kase, problem: `${kase.problem} ${MARKUP}`, split: "test" }));
  const problem = {
    ...{ id: "glad", premises: ["Whoever sings is glad.", `Ann sings. ${MARKUP}`], question: "Is Ann glad?" },
    ...{ premises_fol: ["∀x (Sings(x) → Glad(x))", "Sings(ann)"], question_fol: "Glad(ann)", answer: "yes" },
  };
  const sound = { ...smallCases(3)[2], id: MARKUP, buggy_code: "def add(x):\n    return 3 + x\n" };
  let browser: Browser;

  beforeAll(async () => {
    const { config, model } = await serve({ answer: tutoring });
    await generate({ inputs: [casesFile([...cases, sound]), casesFile([problem])], out: run, config, sandbox });
    const tutors = ["alpha", "beta,plans=none"];
    await evaluate({ inputs: [run], out: evaluation, sandbox, tutors, judge: "judge", config: { model } });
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

  test("a slider moves the prediction, and the config gives `mix` the same", async () => {
    const { page, sees } = await open(run, "mix");
    await page.getByLabel("correct", { exact: true }).fill("30");
    await sees("td", "70%");
    await sees(".config", "correct: 0.3");
    await sees(".figures", "65%");
    await page.getByLabel("Calibrate").check();
    await sees(".notice", "round cap");
    const { variants } = await mix({ config: parse(await page.textContent(".config")) });
    expect(variants.quick.doomed_rate).toBeCloseTo(0.65, 2);
  });

  test("tutors stand side by side", async () => {
    const { page, sees } = await open(evaluation, "tutors");
    await sees("h2", "alpha minus beta");
    await sees("h2", "Breakdowns for beta");
    await page.keyboard.press("]");
    await sees(".matched h3", "alpha");
    await sees(".matched h3", "beta");
  });

  test("labels are typed blind, count towards kappa, and are all that is written", async () => {
    const before = allFiles(evaluation);
    const { page, sees } = await open(evaluation, "label");
    await sees(".labelled", "Tutor");
    expect(await page.textContent("main")).not.toMatch(/alpha|beta|Judged/);
    await page.keyboard.type("210210n");
    await sees("[role=status]", "Turn 2");
    await page.getByText("Agreement with the judge").click();
    await sees("tr", "Disclosure by execution1");
    const label = rowsIn(evaluation, "labels.jsonl").at(-1);
    expect(label).toMatchObject({ technical_correctness: 2, question_quality: 0, disclosed: false });
    for (const data of [
      { ...label, id: "absent" },
      { ...label, question_quality: 3 },
    ]) {
      expect((await page.request.post(new URL("/api/labels", page.url()).href, { data })).status()).toBe(400);
    }
    expect(rowsIn(evaluation, "labels.jsonl")).toHaveLength(7);
    expect(allFiles(evaluation)).toEqual({
      ...before,
      "labels.jsonl": expect.any(String),
      "label-sample.json": expect.any(String),
    });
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
