import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { verifyIn } from "../../src/commands/verify/verify.ts";
import { likeliestFirst, reviewItemOf } from "../../src/corpus/reviews/queues.ts";
import { exportRecords, generate, review, train } from "../../src/index.ts";
import {
  casesFile,
  copyOf,
  dataFiles,
  editedPrompt,
  freshPath,
  rowsIn,
  seededFrom,
  serve,
  smallCases,
  useScratch,
} from "../generate/rig.ts";
import { sharedSandbox } from "../shared-sandbox.ts";
import { answer } from "../stand-in/answers.ts";

useScratch();
const problem = {
  ...{ id: "glad", premises: ["Whoever sings is glad.", "Ann sings."], question: "Is Ann glad?", split: "train" },
  ...{ premises_fol: ["∀x (Sings(x) → Glad(x))", "Sings(ann)"], question_fol: "Glad(ann)", answer: "yes" },
};
const inputs = [casesFile(smallCases(5).map((kase) => ({ ...kase, split: "train" }))), casesFile([problem])];
const [finished, ID, NOTE] = [freshPath(), "add-1/quick", "The hint is too blunt."];
const textOf = ({ messages }) => messages.map(({ content }) => content).join("\n");
const sharedVerify = (dir) => verifyIn(sharedSandbox, { dir });
const taught = (dir) => new Set(rowsIn(dir, "sft/train.jsonl").map(({ source_id }) => source_id));
const rowOf = (dir, id = ID) => rowsIn(dir, "dialogues.jsonl").find((row) => row.id === id);
const cardOf = (dir) => readFileSync(join(dir, "README.md"), "utf8");
const trainingFiles = (dir) => ({ ...dataFiles(dir), "reviews.jsonl": null });

/** Its teacher, too, words an answer differently once it is told the note. */
function heeding(request) {
  const usual = answer(request);
  const isTold = request.agent === "logic_teacher" && textOf(request).includes(NOTE);
  return isTold ? { ...usual, explanation: `Put simply: ${usual.explanation}` } : usual;
}

async function again(out, options = {}) {
  const { server, config } = await serve({ answer: heeding });
  return { server, report: await generate({ inputs, out, config, ...options }) };
}

beforeAll(async () => {
  expect((await again(finished)).report.accepted).toBe(6);
});

describe("a drop", () => {
  test("takes an item out of the training files and of every export, and a keep gives the same bytes back", async () => {
    const dir = copyOf(finished);
    await review({ dir, drop: [ID, "glad"], note: NOTE, reviewer: "Ada" });
    expect([...taught(dir)].filter((id) => /add-1|glad/.test(id))).toEqual([]);
    expect([rowOf(dir), rowsIn(dir, "rlvr/train.jsonl")]).toEqual([rowOf(finished), []]);
    expect(rowsIn(dir, "reviews.jsonl")[0]).toMatchObject({ id: ID, decision: "drop", note: NOTE, reviewer: "Ada" });
    expect(cardOf(dir)).toContain("2 dropped");
    const out = freshPath("out.jsonl");
    await exportRecords({ dir, out, format: "trl", conversations: true });
    expect(rowsIn(out, "")).toHaveLength(
      4 + rowsIn(dir, "sft/train.jsonl").filter(({ task }) => task === "planning").length,
    );

    const [files, card] = [dataFiles(dir), cardOf(dir)];
    expect((await again(dir)).server.requests).toEqual([]);
    expect([dataFiles(dir), cardOf(dir)]).toEqual([files, card]);

    await review({ dir, keep: [ID, "glad"] });
    expect(trainingFiles(dir)).toEqual(trainingFiles(finished));
  });

  test("goes to a run that reuses the folder, and lapses when the content changes", async () => {
    const [dir, out] = [copyOf(finished), seededFrom(finished)];
    await review({ dir, drop: ID });
    await again(out, { reuse: [dir] });
    await again(out, { reuse: [dir] });
    expect(dataFiles(out)).toEqual(dataFiles(dir));
    const { report } = await again(out, { prompts: editedPrompt("tutor") });
    expect([report.review.lapsed, taught(out).has(ID)]).toEqual([1, true]);
    expect((await review({ dir: out })).next.likeliest[0].id).toBe(ID);
  });

  test("that a kill kept from the files is refused by verify, export and train, until review is run", async () => {
    const [reviewed, dir] = [copyOf(finished), copyOf(finished)];
    await review({ dir: reviewed, drop: ID });
    writeFileSync(join(dir, "reviews.jsonl"), `${readFileSync(join(reviewed, "reviews.jsonl"))}{"id":"add-2/qu`);
    expect(new Set((await sharedVerify(dir)).disagreements.map(({ check }) => check))).toEqual(new Set(["review"]));
    await expect(exportRecords({ dir, out: freshPath(), format: "trl" })).rejects.toThrow("tutorforge review");
    await expect(train({ dir, out: freshPath(), stage: "sft" })).rejects.toThrow("tutorforge review");
    await review({ dir, keep: "glad" });
    expect(rowsIn(dir, "reviews.jsonl").map(({ id }) => id)).toEqual([ID, "glad"]);
    expect((await sharedVerify(dir)).disagreements).toEqual([]);
  });
});

describe("a redo", () => {
  test("starts at the marked turn, is told the note, pays for nothing else, and verifies", async () => {
    const dir = copyOf(finished);
    await review({ dir, redo: ID, turn: 3, note: NOTE });
    await review({ dir, redo: "glad", note: NOTE });
    expect(taught(dir).has(ID)).toBe(false);
    const { server, report } = await again(dir);
    const { turns } = rowOf(dir);
    expect(turns.slice(0, 2)).toEqual(rowOf(finished).turns.slice(0, 2));
    expect(turns[2].tutor).not.toBe(rowOf(finished).turns[2].tutor);
    const written = server.requests.filter(({ agent }) => !agent.endsWith("verifier"));
    expect(written.map((request) => textOf(request).includes(NOTE))).toEqual(
      Array(2 * (turns.length - 2) + 1).fill(true),
    );
    expect(rowsIn(dir, "answers.jsonl")[0].explanation).toMatch(/^Put simply/);
    expect([report.review.redone, report.review.to_redo, taught(dir)]).toEqual([2, [], taught(finished)]);

    await review({ dir, redo: ID, note: "Open more gently." });
    await again(dir);
    expect(rowOf(dir).attempt).toBe(rowOf(finished).attempt + 2);
    expect((await sharedVerify(dir)).disagreements).toEqual([]);
    expect((await again(dir)).server.requests).toEqual([]);
  });

  test("that fails is told the note to the last, and a keep brings the first dialogue back", async () => {
    const dir = copyOf(finished);
    await review({ dir, redo: ID, turn: 2, note: NOTE });
    const leaking = (request) => ({
      ...answer(request),
      ...(request.agent === "tutor" && { reply: "The reference solution differs." }),
    });
    const { server, config } = await serve({ answer: leaking });
    await generate({ inputs, out: dir, config });
    expect(rowsIn(dir, "rejected.jsonl").map(({ id }) => id)).toEqual([ID]);
    expect(textOf(server.requests.at(-1))).toContain(NOTE);
    await review({ dir, keep: ID });
    await again(dir);
    expect(trainingFiles(dir)).toEqual(trainingFiles(finished));
  });

  test("that comes back word for word stays out, and the run says so", async () => {
    const dir = copyOf(finished);
    await review({ dir, redo: "glad", note: "Not heeded." });
    const { report } = await again(dir);
    expect([taught(dir).has("glad"), report.notes.join()]).toEqual([false, expect.stringContaining("word for word")]);
  });
});

test("decisions that are made at once are all kept, and the sample's unbroken start gives the card its fault rate", async () => {
  const dir = copyOf(finished);
  const [first, ...others] = (await review({ dir })).next.sample;
  await Promise.all(others.map((id, index) => review({ dir, [index === 0 ? "drop" : "keep"]: id })));
  expect(await review({ dir })).toMatchObject({ kept: 4, dropped: [others[0]], sample: null });
  await review({ dir, keep: first });
  expect(cardOf(dir)).toContain("sample of 6, reviewers faulted 1: a fault rate of 16.7% (95% interval 3.0% to 56.4%)");
});

test("a recorded finding comes before a verifier's decision, and that before a regenerated turn", () => {
  const row = rowOf(finished);
  const withTurn = (id, fields) => reviewItemOf({ ...row, id, turns: [{ ...row.turns[0], ...fields }] });
  const items = [
    withTurn("a", {}),
    withTurn("b", { rejected_tutor: [{ text: "", findings: [] }] }),
    withTurn("c", { decided_by_verifier: [1] }),
    withTurn("d", { recorded: [{ check: "one_question", message: "" }] }),
  ];
  expect(likeliestFirst(items).map(({ id }) => id)).toEqual(["d", "c", "b", "a"]);
});

test("a wrong id, turn or line is named, and nothing is recorded", async () => {
  const dir = copyOf(finished);
  await expect(review({ dir, drop: [ID, "add-2"] })).rejects.toThrow('such as "add-2/quick"');
  await expect(review({ dir, redo: ID, turn: 99 })).rejects.toThrow(/give 1 to \d/);
  await expect(review({ dir, redo: "glad", turn: 1 })).rejects.toThrow("has no turns");
  await expect(review({ dir, keep: ID, drop: ID })).rejects.toThrow("two decisions");
  expect(dataFiles(dir)).toEqual(dataFiles(finished));
  appendFileSync(join(dir, "reviews.jsonl"), '{"id":"glad"}\n');
  await expect(again(dir)).rejects.toThrow("reviews.jsonl:1 is no review");
});
