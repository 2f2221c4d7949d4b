import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { describeVerification } from "../../src/cli/verify-summary.ts";
import { compareResult } from "../../src/commands/verify/executions.ts";
import { verifyIn } from "../../src/commands/verify/verify.ts";
import { contentHash } from "../../src/core/hash.ts";
import { writeAnswer } from "../../src/corpus/answer-rows.ts";
import { writeCase } from "../../src/corpus/dialogue-rows.ts";
import { recordSettingsOf } from "../../src/corpus/manifest.ts";
import { readManifest } from "../../src/corpus/reader.ts";
import { openCorpusWriter } from "../../src/corpus/writer.ts";
import { generate, SandboxError, UserError, verify } from "../../src/index.ts";
import { editRows, sampleRun } from "../exports/rig.ts";
import { allFiles, casesFile, freshPath, rowsIn, smallCase, TUTORING, useScratch } from "../generate/rig.ts";
import { sharedSandbox } from "../shared-sandbox.ts";

useScratch();

// The tests differ in a row or two, so nearly every program is one that has been run before.
const results = new Map();
async function sandbox() {
  const shared = await sharedSandbox();
  const once = (request, work) => {
    const key = contentHash(request);
    if (!results.has(key)) results.set(key, work());
    return results.get(key);
  };
  return {
    ...shared,
    run: (submission) => once(submission, () => shared.run(submission)),
    analyze: (tool, input) => once([tool, input], () => shared.analyze(tool, input)),
  };
}

const check = (dir) => verifyIn(sandbox, { dir });

async function tampered(tamper) {
  const dir = await sampleRun();
  tamper(dir);
  return check(dir);
}

/** Rewrites the training records from the rows, as a careful forger would. */
function coverTracks(dir) {
  const { templates, settings } = readManifest(dir);
  const writer = openCorpusWriter(dir);
  for (const kase of rowsIn(dir, "cases.jsonl")) {
    const dialogues = rowsIn(dir, "dialogues.jsonl").filter(({ case_id }) => case_id === kase.id);
    writeCase(writer, kase, dialogues, recordSettingsOf(readManifest(dir)));
  }
  for (const problem of rowsIn(dir, "problems.jsonl")) {
    const answer = rowsIn(dir, "answers.jsonl").find(({ id }) => id === problem.id);
    writer.add("problems", problem);
    writeAnswer(writer, problem, answer, { templates, settings: settings.reasoning as never });
  }
  writer.finish();
  writer.publish({});
}

const editRow = (file, id, change) => (dir) =>
  editRows(dir, file, (rows) => void change(rows.find((row) => row.id === id)));

const forged = (file, id, change) =>
  tampered((dir) => {
    editRow(file, id, change)(dir);
    coverTracks(dir);
  });

const editManifest = (change) => (dir) => {
  const manifest = readManifest(dir);
  change(manifest);
  writeFileSync(join(dir, "manifest.json"), JSON.stringify(manifest));
};

const named = ({ disagreements }) => [...new Set(disagreements.map(({ id, check }) => `${id} ${check}`))];
const DIALOGUE = "average/sure";
const repair = ({ turns }) => turns.find(({ code }) => code !== null);

test("an untouched run agrees without its database, and nothing is written", async () => {
  const dir = await sampleRun();
  const before = allFiles(dir);
  const report = await check(dir);
  const { files } = JSON.parse(readFileSync(join(dir, "report.json"), "utf8"));
  const records = Object.keys(files).reduce((sum, file) => sum + (file.includes("/") ? files[file] : 0), 0);
  expect(report).toMatchObject({ agrees: true, disagreements: [], remarks: [], notes: [], runtime: { same: true } });
  expect(report.checked).toMatchObject({ cases: 3, dialogues: 6, programs: 8, answers: 2, records, groups: 5 });
  expect(report.not_repeated).toMatchObject({
    off: ["reply_is_new"],
    verifiers: expect.arrayContaining(["tutor_verifier"]),
  });
  expect(files["preference/train.jsonl"]).toBeGreaterThan(0);
  expect(allFiles(dir)).toEqual(before);
});

test("files saved with a byte-order mark, CRLF and another order still agree", async () => {
  const report = await tampered((dir) => {
    for (const file of ["cases.jsonl", "dialogues.jsonl", "sft/train.jsonl"]) {
      const lines = readFileSync(join(dir, file), "utf8").trimEnd().split("\n");
      writeFileSync(join(dir, file), `\uFEFF${lines.reverse().join("\r\n\r\n")}`);
    }
  });
  expect(report.disagreements).toEqual([]);
});

describe("a dialogue that was changed along with its records", () => {
  test.each([
    ["a program", "execution", (row) => (repair(row).code = "def average(xs):\n    return [][0]\n")],
    ["a test's verdict", "execution", (row) => (repair(row).execution.results[1].verdict = "pass")],
    ["a test's value", "execution", (row) => (repair(row).execution.results[1].actual = "99")],
    ["a missing result", "execution", (row) => repair(row).execution.results.pop()],
    ["a bug's status", "bugs", (row) => (repair(row).bugs = ["repaired", "repaired"])],
    ["progress on the first turn", "state_allows_progress", (row) => (row.turns[0].demonstrated = [1])],
    ["a repair credited early", "repairs_match_execution", (row) => row.turns[1].demonstrated.push(3)],
    ["progress on a step that isn't open", "demonstrated", (row) => row.turns.at(-1).demonstrated.unshift(1)],
    ["a reopening", "reopened", (row) => (row.turns.at(-1).reopened = [2])],
    ["a verifier's decision", "decided_by_verifier", (row) => (repair(row).decided_by_verifier = [2])],
    ["a state", "state", (row) => (row.turns[1].state = "comprehension")],
    ["a reply that gives the fix away", "no_leak", (row) => (row.turns[1].tutor = "Why not write `total = 0`?")],
    ["a student who speaks as the tutor", "student_speaks_as_student", (row) => (row.turns[1].student = "Tutor: hm.")],
    ["a lost last turn", "ending", (row) => row.turns.pop()],
    ["a turn after the end", "ending", (row) => row.turns.push({ ...row.turns.at(-1), code: null, execution: null })],
    ["a plan that drops a bug", "plan_covers_bugs", (row) => (row.plan.steps.at(-1).bugs = [])],
    ["a profile", "profile", (row) => (row.profile.background = "An expert.")],
    ["a recorded finding that was removed", "one_question", (row) => (row.turns[0].recorded = [])],
    ["a recorded finding that was added", "one_question", (row) => (row.turns[1].recorded = row.turns[0].recorded)],
    ["a claim to a check that was off", "provenance", (row) => row.provenance.checks.push("reply_is_new")],
    ["another author", "models", (row) => (row.provenance.models.at(-1).value = "a-better-model")],
  ])("is caught by %s", async (_what, name, change) => {
    const report = await forged("dialogues.jsonl", DIALOGUE, change);
    expect(named(report)).toContain(`${DIALOGUE} ${name}`);
    expect(report.disagreements.every(({ id }) => id.startsWith("average/"))).toBe(true);
  });

  test("is not held to a check that was off, until the manifest says that it was on", async () => {
    const dir = await sampleRun();
    editRow("dialogues.jsonl", DIALOGUE, (row) => (row.turns[2].tutor = row.turns[1].tutor))(dir);
    coverTracks(dir);
    expect((await check(dir)).disagreements).toEqual([]);
    editManifest(({ checks }) => (checks.reply_is_new = "on"))(dir);
    expect(named(await check(dir))).toContain(`${DIALOGUE} reply_is_new`);
  });

  test("is held to the manifest's round cap", async () => {
    const report = await tampered(editManifest(({ settings }) => (settings.tutoring.max_rounds = 3)));
    expect(named(report)).toContain(`${DIALOGUE} round_cap`);
  });
});

test("a changed reply is named with its line, and so is the dialogue that it comes from", async () => {
  const report = await tampered(editRow("dialogues.jsonl", DIALOGUE, (row) => (row.turns.at(-1).tutor = "Well done.")));
  expect(report.disagreements).toEqual([
    {
      id: expect.stringMatching(/^average\/sure\/00\d$/),
      place: expect.stringMatching(/^sft\/train\.jsonl:\d+$/),
      check: "record",
      message: expect.stringMatching(
        /^completion\[0\]\.content is .*Every test.*\(dialogues\.jsonl:6\) gives .*Well done/,
      ),
    },
  ]);
  expect(describeVerification(report)).toMatch(
    /sft\/train\.jsonl:\d+ "average\/sure\/00\d"[\s\S]*1 disagreement in 1 row/,
  );
});

describe("a case or answer that was changed along with its records", () => {
  test.each([
    ["a correct program that fails", "admission", (row) => (row.correct_code = row.correct_code.replace("= 0", "= 2"))],
    ["a buggy program that passes", "admission", (row) => (row.buggy_code = row.correct_code)],
    ["a test's result", "execution", (row) => (row.evidence.failure.results[0].verdict = "pass")],
    ["a bug's line", "evidence", (row) => row.evidence.bugs[0].line++],
    ["a bug's result", "execution", (row) => (row.evidence.bugs[0].result.actual = "7")],
    ["a sound test set aside", "evidence", (row) => row.evidence.set_aside.push({ test: row.tests[0], reason: "" })],
    ["a step limit", "step_limits", (row) => (row.evidence.step_limits[0] = 500)],
  ])("is caught by %s", async (_what, name, change) => {
    expect(named(await forged("cases.jsonl", "average", change))).toContain(`average ${name}`);
  });

  test.each([
    ["a-rain", "gold_locked", (row) => (row.answer = "no")],
    ["a-rain", "unsupported_premise", (row) => (row.premises = [3])],
    ["charge", "si_value", (row) => (row.si_value = 1)],
    ["charge", "split", (row) => (row.split = "test")],
  ])("%s is caught by %s", async (id, name, change) => {
    expect(named(await forged("answers.jsonl", id, change))).toContain(`${id} ${name}`);
  });

  test("a group that crosses splits is named", async () => {
    const report = await forged("cases.jsonl", "add-2", (row) => (row.group = "add-1"));
    expect(named(report)).toEqual(["add-2 group"]);
  });
});

describe("training records", () => {
  test.each([
    ["sft/train.jsonl", (row) => (row.prompt[1].content += " ")],
    ["sft/train.jsonl", (row) => (row.segments[1].weight = 9)],
    ["preference/train.jsonl", (row) => ([row.chosen, row.rejected] = [row.rejected, row.chosen])],
    ["calibration/train.jsonl", (row) => (row.completion[0].content = "{}")],
    ["rlvr/train.jsonl", (row) => (row.answer = "no")],
  ])("a changed one in %s is the only row named", async (file, change) => {
    const report = await tampered((dir) => editRows(dir, file, (rows) => void change(rows[0])));
    expect(report.disagreements).toMatchObject([{ place: `${file}:1`, check: "record" }]);
  });

  test("missing, extra, repeated and misplaced ones are told apart, past a corrupt line", async () => {
    const report = await tampered((dir) => {
      const [moved, , repeated, ...rest] = rowsIn(dir, "sft/test.jsonl");
      editRows(dir, "sft/test.jsonl", () => [repeated, repeated, ...rest, { ...moved, id: "invented" }]);
      appendFileSync(join(dir, "sft/train.jsonl"), `{"id": "cut sho\nnull\n${JSON.stringify(moved)}\n`);
    });
    expect(named(report).sort()).toEqual([
      " unreadable",
      "add-2/plan/1 split",
      "add-2/plan/2 missing",
      "add-2/quick/001 duplicate",
      "invented extra",
    ]);
  });

  test("a dialogue that was removed with its records shows in the report's count", async () => {
    const report = await tampered((dir) => {
      editRows(dir, "dialogues.jsonl", (rows) => rows.slice(1));
      coverTracks(dir);
    });
    expect(report.disagreements).toMatchObject([{ place: "dialogues.jsonl", check: "count" }, { check: "missing" }]);
  });

  test("a row that fits its schema but makes no sense is named, and the others are still checked", async () => {
    const report = await tampered(
      editRow("dialogues.jsonl", DIALOGUE, (row) => (row.turns[1].rejected_tutor[0].text = "{")),
    );
    expect(named(report)).toContain(`${DIALOGUE} unreadable`);
    expect(report.checked).toMatchObject({ dialogues: 6, answers: 2 });
  });
});

describe("runtimes", () => {
  test("under another Python only verdicts are compared, and both runtimes are named", async () => {
    const report = await tampered((dir) => {
      editManifest(({ runtime }) => (runtime.python = "3.10.1"))(dir);
      editRow("dialogues.jsonl", DIALOGUE, (row) => (repair(row).execution.results[1].actual = "16.0"))(dir);
      coverTracks(dir);
    });
    expect(report).toMatchObject({ agrees: true, runtime: { same: false } });
    expect(report.notes[0]).toMatch(/used Python 3\.10\.1 \(embedded\), and this check Python 3\.1\d/);
  });

  test("a message, a step count and a value that changes by itself never count", async () => {
    const stored = { verdict: "wrong" as const, actual: "1", message: "old", line: 0, printed: "", steps: 3 };
    const found = [];
    const findings = { disagree: () => found.push("disagree"), remark: () => found.push("remark") };
    await compareResult(stored, { ...stored, steps: 9 }, async () => stored, findings);
    await compareResult(stored, { ...stored, message: "new" }, async () => stored, findings);
    await compareResult(stored, { ...stored, actual: "2" }, async () => ({ ...stored, actual: "3" }), findings);
    expect(found).toEqual(["remark", "remark"]);
  });

  test("the run's own sandbox is asked for, unless another is named", async () => {
    const dir = await sampleRun();
    const refuse = ({ backend }) => Promise.reject(new Error(backend));
    await expect(verifyIn(refuse, { dir })).rejects.toThrow("embedded");
    await expect(verifyIn(refuse, { dir, sandbox: "docker" })).rejects.toThrow("docker");
  });

  test("a sandbox that fails is an error, and no disagreement", async () => {
    const broken = async () => ({ ...(await sandbox()), run: () => Promise.reject(new SandboxError("It died.")) });
    await expect(verifyIn(broken, { dir: await sampleRun() })).rejects.toThrow(SandboxError);
  });
});

test("a folder that is no run is refused", async () => {
  await expect(verify({ dir: freshPath() })).rejects.toThrow(UserError);
  const dir = await sampleRun();
  for (const file of Object.keys(allFiles(dir)).filter((name) => name.endsWith(".jsonl"))) rmSync(join(dir, file));
  await expect(verify({ dir })).rejects.toThrow("no data files");
});

describe("the folder as a whole", () => {
  const write = (file, text) => (dir) => writeFileSync(join(dir, file), text);
  const edit = (file, from, to) => (dir) => write(file, readFileSync(join(dir, file), "utf8").replace(from, to))(dir);
  const places = ({ disagreements }) => [...new Set(disagreements.map(({ place, check }) => `${place} ${check}`))];

  function withoutAnswers(dir) {
    write("answers.jsonl", "")(dir);
    for (const kind of ["calibration", "rlvr"]) rmSync(join(dir, kind), { recursive: true });
    editRows(dir, "sft/train.jsonl", (rows) => rows.filter(({ task }) => !["logic", "physics"].includes(task)));
    rmSync(join(dir, "README.md"));
  }

  test.each([
    ["garbled", write("report.json", "{"), ["answers.jsonl missing", "report.json unreadable"]],
    ["deleted", (dir) => rmSync(join(dir, "report.json")), ["answers.jsonl missing"]],
    ["edited to match", edit("report.json", '"answers.jsonl": 2', '"answers.jsonl": 0'), ["answers.jsonl missing"]],
  ])("deleted answers are missed with the report %s", async (_, hide, expected) => {
    const report = await tampered((dir) => [withoutAnswers(dir), hide(dir)]);
    expect(places(report)).toEqual(expected);
  });

  test.each([
    ["sft/train-2.jsonl extra", write("sft/train-2.jsonl", "{}\n")],
    ["rlvr/more.parquet extra", write("rlvr/more.parquet", "")],
    ["README.md card", edit("README.md", "path: sft/train.jsonl", "path: sft/test.jsonl")],
    ["README.md card", edit("README.md", "path: sft/train.jsonl", "path: sft/*.jsonl")],
    ["README.md card", edit("README.md", "path: sft/train.jsonl", "path: dialogues.jsonl")],
    ["README.md card", write("README.md", "---\nconfigs:\n- config_name: mine\n  data_files: sft/test.jsonl\n---\n")],
    ["README.md card", write("README.md", "---\nconfigs: [\n---\n")],
  ])("what a loader would take amiss is named: %s", async (expected, tamper) => {
    expect(places(await tampered(tamper))).toEqual([expected]);
  });

  test("a person's own README and files are no fault, and what can't be checked is said", async () => {
    const report = await tampered((dir) => {
      write("README.md", "# Ours\n\n---\nconfigs: [\n---\n")(dir);
      write("mine.csv", "")(dir);
      write("sft/.DS_Store", "")(dir);
    });
    expect([report.disagreements, report.notes]).toEqual([[], [expect.stringContaining("not checked: mine.csv")]]);
    expect(describeVerification(report)).toMatch(
      /can't check\n.*English matches its formula.*as far as it can be checked/s,
    );
  });

  const copied = (file, id, change) => (dir) =>
    editRows(dir, file, (rows) => {
      const row = rows.find((candidate) => candidate.id === id);
      return [
        ...rows,
        { ...row, id: "copy", group: "new", split: row.split === "test" ? "train" : "test", ...change(row) },
      ];
    });
  const reworded = ({ buggy_code }) => ({ problem: "Add two.", buggy_code: `${buggy_code}# mine\n` });

  test.each([
    ["case", copied("cases.jsonl", "add-2", () => ({}))],
    ["case, reworded,", copied("cases.jsonl", "add-2", reworded)],
    ["problem", copied("problems.jsonl", "charge", ({ question }) => ({ question: question.toUpperCase() }))],
  ])("a %s that is copied to another split under a new group is named", async (_, tamper) => {
    const found = (await tampered(tamper)).disagreements.filter(({ check }) => check === "same_task");
    expect(found.map(({ id, message }) => `"${id}" ${message}`)).toEqual([expect.stringContaining('"copy"')]);
  });

  test("one task that its user declared to be in two groups is a remark", async () => {
    const out = freshPath();
    const cases = [
      { ...smallCase(2), split: "test" },
      { ...smallCase(2), ...reworded(smallCase(2)), id: "b", group: "b", split: "train" },
    ];
    await generate({ inputs: [casesFile(cases)], out, sandbox: "embedded", config: { tutoring: TUTORING } });
    expect(await check(out)).toMatchObject({ agrees: true, remarks: [{ check: "same_task" }] });
  });
});
