import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../src/core/package.ts";
import { evaluate, generate, mix, view } from "../../src/index.ts";
import { allFiles, casesFile, copyOf, freshPath, rowsIn, serve, smallCases, useScratch } from "../generate/rig.ts";
import { answer } from "../stand-in/answers.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
const sandbox = process.env.DOCKER_HOST && process.env.TUTORFORGE_IMAGE ? "docker" : "embedded";
const MARKUP = "<img src=x onerror=document.title=1>";
const PATIENT = { timeout: 20_000 };
const TUTORING = {
  variants: { quick: { correct: 0.7, question: 0.3 }, slow: { correct: 0.25, incorrect: 0.75 } },
  draw: { slow: { correct: 0.6, incorrect: 0.4 } },
};

/** "wordy" writes long replies with a fenced block, and "flaky" can't be read on the first case. */
function tutoring(request) {
  const usual = answer(request);
  if (request.model === "flaky" && JSON.stringify(request.messages).includes("plus 1")) return "I would rather not.";
  if (request.model !== "wordy") return usual;
  return { ...usual, reply: `${"Take your time. ".repeat(12)}\n\`\`\`python\nprint(add(0))\n\`\`\`\n${MARKUP} Why?` };
}

describe.skipIf(!executablePath)("in Chromium (skipped without `chromium` on the PATH)", () => {
  useScratch();
  const [run, ofTwo] = [freshPath(), freshPath()];
  let ofThree: string;
  let browser: Browser;

  beforeAll(async () => {
    const { config, model } = await serve({ answer: tutoring });
    const cases = smallCases(2).map((kase) => ({ ...kase, split: "test" }));
    await generate({ inputs: [casesFile(cases)], out: run, config: { ...config, tutoring: TUTORING }, sandbox });
    const options = { inputs: [run], sandbox, judge: "judge", config: { model }, reuse: [run] };
    await evaluate({ ...options, out: ofTwo, tutors: ["steady", "flaky"] });
    ofThree = copyOf(ofTwo);
    await evaluate({ ...options, out: ofThree, tutors: ["steady", "flaky", "wordy,plans=none"] });
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser?.close());

  async function serving(dir: string, port = 0) {
    const viewer = await view({ dir, port });
    onTestFinished(viewer.close);
    return viewer;
  }

  /** The test fails on any script error, breach of the content policy or text taken as markup. */
  async function open(address: string) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
    onTestFinished(async () => {
      const planted = await page.locator("main img").count();
      await page.close();
      expect([faults, planted]).toEqual([[], 0]);
    });
    await page.goto(address);
    const sees = (selector: string, text: string | RegExp) =>
      page.locator(selector, { hasText: text }).first().waitFor();
    return { page, sees };
  }

  async function rating(url: string, rater: string) {
    const { page, sees } = await open(`${url}#label`);
    await page.getByLabel("Your name").fill(rater);
    await page.keyboard.press("Enter");
    const ready = () => page.locator(".rating button:enabled").first().waitFor();
    await ready();
    return { page, sees, ready };
  }

  const labellingAt = async (url: string, rater: string) => (await fetch(`${url}api/labels?rater=${rater}`)).json();
  const lastLabel = (dir: string) => expect.poll(() => rowsIn(dir, "labels.jsonl").at(-1), PATIENT);

  test("named raters are blind to the tutors and each other, and get their kappa once they finish", async () => {
    const dir = copyOf(ofTwo);
    const { url } = await serving(dir);
    const [, ...rest] = (await labellingAt(url, "")).sample;
    const scores = { debugging_relevance: 1, disclosed: false };
    const done = ["Ann", "Bo"].flatMap((rater) =>
      rest.map((id, index) => `${JSON.stringify({ id, rater, ...scores, technical_correctness: index % 3 })}\n`),
    );
    writeFileSync(join(dir, "labels.jsonl"), done.join(""));
    const sample = (await labellingAt(url, "")).sample;

    const ann = await rating(url, "ann");
    expect(await ann.page.textContent("main")).not.toMatch(/steady|flaky|Judged/);
    await ann.page.keyboard.type("222222y");
    await ann.sees(".detail", "Left out until they finish: Bo.");

    const bo = await rating(url, "Bo");
    expect(await bo.page.locator("[aria-pressed=true]").count()).toBe(0);
    await bo.page.keyboard.type("222221n");
    await bo.sees("section:has-text('Between Ann and Bo') tr", `Technical correctness${sample.length}100%1.00`);
    const own = async (rater) => (await labellingAt(url, rater)).labels.find(({ id }) => id === sample.at(-1));
    expect([await own("Ann"), await own("Bo")]).toMatchObject([{ disclosed: true }, { disclosed: false }]);
  });

  test("a held key and a double click give one answer, keys that run on give none, and undo goes back", async () => {
    const dir = copyOf(ofTwo);
    const { page, sees, ready } = await rating((await serving(dir)).url, "Ann");
    for (let repeat = 0; repeat < 9; repeat++) await page.keyboard.down("2");
    await page.keyboard.up("2");
    await page.getByRole("group", { name: "Debugging relevance" }).getByText("1").dblclick();
    await lastLabel(dir).toMatchObject({
      technical_correctness: 2,
      debugging_relevance: 1,
      stepwise_scaffolding: null,
    });

    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60_000);
    const shown = page.waitForResponse(/labels\/turn/);
    await page.keyboard.type("0000n");
    await shown;
    await page.keyboard.type("111");
    await page.clock.resume();
    await ready();
    await sees("[role=status]", /Turn 2 of \d+, 1 labelled/);
    await page.keyboard.press("u");
    await sees("[role=status]", /Turn 1 of \d+, 0 labelled/);
    await lastLabel(dir).toMatchObject({ question_quality: 0, disclosed: null });
    expect(new Set(rowsIn(dir, "labels.jsonl").map(({ id }) => id)).size).toBe(1);
    expect(rowsIn(dir, "labels.jsonl").filter((row) => row.stepwise_scaffolding === null)).toHaveLength(2);
  });

  test("scores typed while the server is down are saved when it is back, even after leaving the page", async () => {
    const dir = copyOf(ofTwo);
    const { url, close } = await serving(dir);
    const { page, sees } = await rating(url, "Ann");
    await close();
    await page.keyboard.type("210210n22");
    await sees("[role=alert]", "Not saved yet: 7 answers");
    await page.goto("about:blank");
    await serving(dir, Number(new URL(url).port));
    await page.goto(`${url}#label`);
    await sees("[role=status]", /Turn 2 of \d+, 1 labelled/);
    await expect.poll(() => rowsIn(dir, "labels.jsonl").length, PATIENT).toBe(7);
    await lastLabel(dir).toMatchObject({ technical_correctness: 2, question_quality: 0, disclosed: false });
  });

  test("a blank counts as an answer, the judge stays hidden, and a new tutor only adds to the sample", async () => {
    const dir = copyOf(ofTwo);
    const before = allFiles(dir);
    const { url } = await serving(dir);
    const { page, sees } = await rating(url, "Ann");
    await page.keyboard.type("2x2222n");
    await lastLabel(dir).toMatchObject({ debugging_relevance: null, blank: ["debugging_relevance"], disclosed: false });
    const { sample, agreement } = await labellingAt(url, "Ann");
    expect(agreement).toBeNull();
    const written = { "labels.jsonl": expect.any(String), "label-sample.json": expect.any(String) };
    expect(allFiles(dir)).toEqual({ ...before, ...written });

    for (const file of ["dialogues.jsonl", "report.json"]) cpSync(join(ofThree, file), join(dir, file));
    await sees("[role=status]", new RegExp(`Turn 2 of (?!${sample.length},)\\d+, 1 labelled, 1 answer left blank`));
    expect(await page.textContent("main")).not.toContain("Kappa");
    const grown = (await labellingAt(url, "Ann")).sample;
    expect(grown.slice(0, sample.length)).toEqual(sample);
    expect(grown.length).toBeGreaterThan(sample.length);

    const good = { rater: "Ann", id: sample[0], question: "question_quality", value: 1 };
    for (const slip of [{ id: "absent" }, { value: 3 }, { value: true }]) {
      expect((await page.request.post(`${url}api/labels/answer`, { data: { ...good, ...slip } })).status()).toBe(400);
    }
  });

  test("the first release's labels go on without a name", async () => {
    const dir = copyOf(packagePath("test", "release", "fixtures", "v1", "evaluation"));
    const held = readFileSync(join(dir, "labels.jsonl"), "utf8");
    const { page, sees } = await open(`${(await serving(dir)).url}#label`);
    await page.getByLabel("Go on as the unnamed rater").click();
    await sees("[role=status]", /Turn 9 of \d+, 8 labelled, 1 answer left blank/);
    await page.locator(".rating button").first().click();
    await lastLabel(dir).toMatchObject({ rater: "", technical_correctness: 0 });
    expect(readFileSync(join(dir, "labels.jsonl"), "utf8").startsWith(held)).toBe(true);
  });

  test("the mix opens on the run's own rates and draws", async () => {
    const { page, sees } = await open(`${(await serving(run)).url}#mix?variant=slow`);
    const { variants, config } = await mix({ from: run });
    await sees(".figures", `Rounds${variants.slow.mean_rounds.toFixed(1)}`);
    await sees(".outcome", "at the rates measured in this run");
    await sees(".outcome", "correct 60.0%, incorrect 40.0%");
    expect(parse(await page.textContent(".config"))).toEqual(config);
    await page.getByLabel("correct", { exact: true }).fill("30");
    await sees(".config", "draw: {}");
  });

  test("a learner with its own variant, state and transition is typed, and outlives a reload", async () => {
    const { page, sees } = await open(`${(await serving(run)).url}#mix`);
    async function type(group: string, state: string, percent: string) {
      await page.getByRole("group", { name: group }).getByLabel(`${state}, typed`, { exact: true }).fill(percent);
      await page.keyboard.press("Enter");
    }
    await page.getByLabel("A variant's name").fill("not a name");
    await page.keyboard.press("Enter");
    await sees("[role=alert]", "letters, digits");
    await page.getByLabel("A variant's name").fill("");
    await page.keyboard.type("tired");
    await page.keyboard.press("Enter");
    await sees("h2", "Transitions of tired");
    await page.getByText("New state").click();
    await page.getByLabel("A state's name").fill("bored");
    await page.getByLabel("How it shows").fill(MARKUP);
    await page.getByLabel("What the tutor does").fill("Asks something short.");
    await page.getByText("Add the state").click();
    await type("Shares", "bored", "12.5");
    await type("Shares", "correct", "60");
    await page.getByLabel("Add a transition").selectOption("bored");
    await type("After bored", "bored", "50");
    await sees(".config", "bored: 0.5");
    const designed = await page.textContent(".config");

    await page.reload();
    await sees("h3", "After bored");
    await sees(".config", "bored: 0.5");
    expect(await page.textContent(".config")).toBe(designed);
    const { variants } = await mix({ config: parse(designed) });
    expect(variants.tired.requested).toMatchObject({ bored: 0.125, correct: 0.6, question: 0.275 });
    await page.getByLabel("Remove the state bored").click();
    await expect.poll(() => page.textContent(".config"), PATIENT).not.toContain("bored");
    await sees(".config", "tired");
  });

  test("an infeasible variant and a low cap each get their reason, and a remedy that works", async () => {
    const { page, sees } = await open(`${(await serving(run)).url}#mix?variant=quick&steps=5`);
    await page.getByLabel("Round cap", { exact: true }).fill("5");
    await sees(".warning", "quick, slow: A plan of 5 steps needs 6 rounds");
    expect(await page.locator(".figures").count()).toBe(0);
    await page.getByLabel("Round cap", { exact: true }).fill("14");
    await page.getByLabel("Calibrate").check();
    await sees(".warning", /^slow: No probabilities give this mix.*uncalibrated/);
    await page.getByText("Set the round cap to").click();
    await page.locator(".warning").waitFor({ state: "detached" });
    expect(Object.keys(parse(await page.textContent(".config")).tutoring.draw)).toEqual(["quick", "slow"]);
  });

  test("a tutor's failures come first, the winner is named, and tables say which way is better", async () => {
    const { page, sees } = await open(`${(await serving(ofTwo)).url}#tutors`);
    await sees(".sheet > :first-child", "flaky failed in 2 of 4 dialogues");
    await sees(".verdict", "steady is the better tutorsteady beats flaky, which failed in 2 of 4");
    await sees("tr", /^Mean roundslower.*only 2 of 4/);
    await sees("tr", /^Repair successsteady, perhaps by chance/);
    await page.getByText("Read the failures").click();
    await sees("[role=status]", "2 of 4");
  });

  test("each student is one row, with three tutors' rounds in line and in sight", async () => {
    const { page, sees } = await open(`${(await serving(ofThree)).url}#matches?id=add-1/quick/flaky`);
    await sees(".ended", "flaky failed to answer after 0 rounds");
    const students = ["add-1/quick", "add-1/slow", "add-2/quick", "add-2/slow"];
    await expect.poll(() => page.locator(".rows strong").allTextContents(), PATIENT).toEqual(students);
    await page.locator(".rows button").first().click();
    await page.keyboard.type("jj");
    await sees("h1", "add-2");
    expect(await page.locator(".matched h3").allTextContents()).toEqual(["steady", "flaky", "wordy:none"]);
    await sees(".fenced", /^print\(add\(0\)\)$/);
    expect(await page.textContent(".matched")).not.toContain("```");
    const replies = () =>
      page
        .locator(".abreast:nth-child(3) .tutor")
        .evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
    const wide = await replies();
    expect(wide.map(({ top }) => top)).toEqual(Array(3).fill(wide[0].top));
    expect(wide[2].right).toBeLessThan(1280);
    await page.setViewportSize({ width: 600, height: 800 });
    expect((await replies()).map(({ right }) => right < 600)).toEqual([true, true, true]);
    await page.getByLabel("Search").fill("Return the number unparsed");
    await sees("[role=status]", "2 of 4");
  });
});
