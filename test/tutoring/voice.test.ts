import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { generate, verify } from "../../src/index.ts";
import { earlierAttemptText } from "../../src/tutoring/dialogue-text.ts";
import { languageName } from "../../src/tutoring/voice.ts";
import { answer } from "../stand-in/answers.ts";
import { startStandIn } from "../stand-in/server.ts";

const folder = mkdtempSync(join(tmpdir(), "tutorforge-voice-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));
const at = (...path) => join(folder, ...path);
const rowsOf = (path) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

const double = {
  id: "double",
  problem: "Return twice n.",
  buggy_code: "def double(n):\n    return n + 2\n",
  correct_code: "def double(n):\n    return n * 2\n",
  tests: ["assert double(5) == 10", "assert double(0) == 0"],
};
writeFileSync(at("cases.jsonl"), JSON.stringify(double));
const common = { inputs: [at("cases.jsonl")], sandbox: "embedded" as const };

test.each([
  ["es", "Spanish"],
  ["pt_BR", "Brazilian Portuguese"],
  ["Thai", "Thai"],
  ["Rioplatense Spanish", "Rioplatense Spanish"],
])("the language %s is asked for as %s", (given, name) => expect(languageName(given)).toBe(name));

test("a language and a style reach shipped prompts, a user's own and the records, which verify", async () => {
  mkdirSync(at("prompts"));
  writeFileSync(at("prompts", "profiler.md"), "Imagine who wrote {{buggy_code}}");
  const instructions = {};
  const server = await startStandIn({
    answer(request) {
      instructions[request.agent] = request.messages[0].content;
      return answer(request);
    },
  });
  onTestFinished(server.close);
  const style = "Say usted, and write {{plan}} nowhere.";
  const tutoring = { style, variants: { quick: { correct: 1 } } };
  const options = { ...common, out: at("es"), model: "m", baseUrl: server.url, prompts: at("prompts"), language: "es" };
  const { files } = await generate({ ...options, config: { tutoring } });

  const told = (text) => Object.keys(instructions).filter((agent) => instructions[agent].includes(text));
  expect(told("in Spanish")).toEqual(
    expect.arrayContaining(["planner", "plan_verifier", "profiler", "student", "student_verifier", "tutor"]),
  );
  expect(told(style).sort()).toEqual(["student", "tutor", "tutor_verifier"]);
  const records = Object.keys(files).flatMap((file) => (file.startsWith("sft/") ? rowsOf(at("es", file)) : []));
  expect(records.map(({ prompt }) => prompt[0].content.includes("in Spanish"))).not.toContain(false);
  const { segments } = records.find(({ task }) => task === "tutoring");
  expect(segments.filter(({ weight }) => weight === 2).map(({ text }) => text)).toEqual([
    '"start"',
    "false",
    "false",
    "false",
  ]);
  expect((await verify({ dir: at("es"), sandbox: "embedded" })).disagreements).toEqual([]);

  const { changes } = await generate({
    ...options,
    config: { tutoring: { ...tutoring, style: "Be brisk." } },
    dryRun: true,
  });
  const stale = changes.filter((change) => change.stale > 0);
  expect(stale).toMatchObject([{ kind: "dialogue", reasons: [{ reason: "language or style changed" }] }]);
});

test("the offline cast says that it can't write another language, before it makes a folder", async () => {
  await expect(generate({ ...common, out: at("zh"), language: "zh" })).rejects.toThrow(
    /only English.*Chinese.*--model/,
  );
  expect(existsSync(at("zh"))).toBe(false);
});

test("a plan may have two steps, and the paper's has three", async () => {
  const least = async (options) => (await loadConfig(options)).config.tutoring.plan_steps.min;
  expect([await least({}), await least({ preset: "paper" })]).toEqual([2, 3]);
});

test("a writer hears of a fault in the last attempt, and never that it was too slow", () => {
  const told = (check, message) => earlierAttemptText({ text: "", findings: [{ check, message }] });
  expect(told("round_cap", "Not finished after 14 rounds.")).toBe("");
  expect(told("dialogue_verifier", "The tutor contradicts turn 2.")).toContain("contradicts turn 2");
});
