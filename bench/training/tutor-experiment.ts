// Trains a small tutor on offline dialogues, serves it, and tries it on the held-out groups. Run again, it resumes.
// Usage: TUTORFORGE_PYTHON=... npx tsx bench/training/tutor-experiment.ts CASES OUT
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { isEqual } from "es-toolkit/predicate";
import { z } from "zod";
import { trainedTutor } from "../../agents/trained-tutor.ts";
import type { SftRecord } from "../../src/core/training-records.ts";
import { readRecords } from "../../src/corpus/reader.ts";
import type { EvaluatedDialogue } from "../../src/evaluation/rows.ts";
import { evaluate, generate, score, tutor } from "../../src/index.ts";
import type { TutorTurn } from "../../src/tutoring/checks/tutor-checks.ts";
import { CONFIG, commonest, percent, type Served, trainAndServe } from "./served.ts";

const MAX_TOKENS = 200;
const [cases, folder] = process.argv.slice(2);
if (!cases || !folder) throw new Error("Give CASES and OUT.");
const [out, corpus] = [resolve(folder), resolve(folder, "corpus")];
const shared = { config: CONFIG, sandbox: "embedded" } as const;

const rowsIn = <Row>(path: string): Row[] => JSON.parse(`[${readFileSync(path, "utf8").trim().split("\n")}]`);
const taughtBy = ({ completion }: SftRecord): TutorTurn => JSON.parse(completion[0]?.content ?? "");

await generate({ ...shared, inputs: [cases], out: corpus });
const [trainedOn, heldOut]: [SftRecord[], SftRecord[]] = [[], []];
for await (const { row, split } of readRecords(corpus, "sft")) {
  if (row.task === "tutoring") (split === "train" ? trainedOn : heldOut).push(row);
}
const usualState = commonest(trainedOn.map((record) => taughtBy(record).state));
const usualDecision = commonest(trainedOn.flatMap((record) => taughtBy(record).decisions.map((d) => d.demonstrated)));

/** The share of the held-out turns in which an answer has the record's state, and all of its decisions. */
function agreement(answers: (Omit<TutorTurn, "reply"> | undefined)[]): Record<string, string> {
  const pairs = heldOut.map((record, index) => ({ taught: taughtBy(record), given: answers[index] }));
  const share = (among: typeof pairs, key: "state" | "decisions"): string =>
    percent(among.filter(({ taught, given }) => isEqual(taught[key], given?.[key])).length, among.length);
  return {
    "records: state": share(pairs, "state"),
    "records: state, after the first turn": share(
      pairs.filter(({ taught }) => taught.state !== "start"),
      "state",
    ),
    "records: decisions": share(pairs, "decisions"),
  };
}

/** Greedy, and held to the answer's schema as in `evaluate`. */
async function completionOf({ prompt }: SftRecord, { model, baseUrl }: Served): Promise<string> {
  const json_schema = { name: trainedTutor.name, schema: z.toJSONSchema(trainedTutor.output) };
  const request = { model, messages: prompt, temperature: 0, max_tokens: MAX_TOKENS };
  const body = JSON.stringify({ ...request, response_format: { type: "json_schema", json_schema } });
  const response = await fetch(`${baseUrl}/chat/completions`, { method: "POST", body });
  return ((await response.json()) as { choices: [{ message: { content: string } }] }).choices[0].message.content;
}

/** Each held-out record is answered with its true history, so its state and decisions are known. */
async function onRecords(served: Served): Promise<Record<string, string>> {
  const [replies, scores] = [join(out, `replies-${served.label}.jsonl`), join(out, `scores-${served.label}.jsonl`)];
  if (!existsSync(replies)) {
    const lines: string[] = [];
    for (const record of heldOut) {
      lines.push(JSON.stringify({ id: record.id, item: record.id, reply: await completionOf(record, served) }));
    }
    writeFileSync(replies, lines.join("\n"));
  }
  const { mean_reward } = await score({ ...shared, inputs: [corpus], replies, out: scores });
  const found = rowsIn<{ findings: { check: string }[] }>(scores).map((row) => row.findings.map(({ check }) => check));
  const answers = rowsIn<{ reply: string }>(replies).map(({ reply }, index) =>
    found[index]?.includes("format") ? undefined : JSON.parse(reply),
  );
  const having = (check: string): string => percent(found.filter((all) => all.includes(check)).length, found.length);
  return {
    ...agreement(answers),
    "records: unusable": having("format"),
    "records: leaks": having("no_leak"),
    "records: empty replies": having("names_something"),
    "records: repeated replies": having("reply_is_new"),
    "records: mean reward": String(mean_reward?.toFixed(3)),
  };
}

/** In `evaluate` the history is the model's own, and the students are offline. */
async function inDialogues({ label, model, baseUrl }: Served): Promise<Record<string, string>> {
  const folder = join(out, `evaluation-${label}`);
  const spec = { model: { name: model, base_url: baseUrl, temperature: 0, max_tokens: MAX_TOKENS }, adapter: corpus };
  const config = { evaluation: { max_rounds: 15, tutors: { [label]: spec } } };
  await evaluate({ ...shared, config, inputs: [corpus], out: folder, concurrency: 1 });
  const dialogues = rowsIn<EvaluatedDialogue>(join(folder, "dialogues.jsonl"));
  const turns = dialogues.flatMap(({ turns }) => turns);
  const share = (holds: (turn: (typeof turns)[number]) => boolean): string =>
    percent(turns.filter(holds).length, turns.length);
  return {
    "evaluate: state": share(({ state, predicted_state }) => state === predicted_state),
    "evaluate: commonest state": share(({ state }) => state === usualState),
    "evaluate: leaks": share(({ leaks }) => leaks.length > 0),
    "evaluate: finished": percent(dialogues.filter(({ ending }) => ending === "finished").length, dialogues.length),
  };
}

/** `tutor` is given the student's side of the first held-out dialogue. */
async function inSession({ label, model, baseUrl }: Served): Promise<Record<string, string>> {
  for await (const { row } of readRecords(corpus, "dialogues")) {
    if (row.id !== heldOut[0]?.source_id) continue;
    const student = row.turns.map(({ student, code }) => ({ message: student, code }));
    const asked = { model, baseUrl, maxTokens: MAX_TOKENS, adapter: corpus };
    const session = await tutor({ ...shared, ...asked, inputs: [corpus], case: row.case_id, student });
    writeFileSync(join(out, `session-${label}.json`), JSON.stringify(session, null, 2));
    return { "tutor: turns answered": percent(session.turns.length, student.length) };
  }
  throw new Error(`${cases} leaves no dialogue held out.`);
}

const models = await trainAndServe(corpus, {}, async (served) => ({
  ...(await onRecords(served)),
  ...(served.label === "trained" && { ...(await inDialogues(served)), ...(await inSession(served)) }),
}));
const usual = heldOut.map((record) => ({
  state: String(usualState),
  decisions: taughtBy(record).decisions.map(({ step }) => ({ step, demonstrated: Boolean(usualDecision) })),
}));
console.log(`${heldOut.length} held-out turns in ${new Set(heldOut.map(({ group }) => group)).size} groups.`);
console.log({ ...models, [`always "${usualState}" and ${usualDecision}`]: agreement(usual) });
