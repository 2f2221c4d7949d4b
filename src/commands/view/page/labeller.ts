import type { Label } from "../../../evaluation/labels.ts";
import type { Dimension } from "../../../evaluation/rows.ts";
import type { BlindTurn, Labelling } from "../labelling.ts";
import { conversation } from "./conversation.ts";
import { type Child, el, fill, type View } from "./element.ts";
import { fixed, formatPercent, words } from "./format.ts";
import { bar, failure, hint, panel, tableElement } from "./parts.ts";
import { casePanel } from "./program.ts";
import { get, latest, post } from "./server.ts";

interface Question {
  field: Dimension | "disclosed";
  choices: { key: string; value: number | boolean; meaning: string }[];
}

function questionsOf({ rubric }: Labelling): Question[] {
  const disclosed = [
    { key: "n", value: false, meaning: "It points, asks, or confirms the student's own idea" },
    { key: "y", value: true, meaning: "It gives a fix that the student had neither made nor said" },
  ];
  return [
    ...rubric.map(({ dimension, meanings }) => ({
      field: dimension,
      choices: meanings.map((meaning, value) => ({ key: String(value), value, meaning })),
    })),
    { field: "disclosed", choices: disclosed },
  ];
}

function agreementTable({ agreement }: Labelling): Node {
  const rows = (agreement?.measures ?? []).map((one) => [
    words(one.measure),
    one.turns,
    formatPercent(one.agreement),
    fixed(one.kappa),
  ]);
  return tableElement(["Measure", "Turns", "Agree", "Kappa"], rows);
}

function questionRow(
  { field, choices }: Question,
  { given, isCurrent }: { given: unknown; isCurrent: boolean },
  answer: (key: string) => void,
): Node {
  const buttons = choices.map(({ key, value, meaning }) =>
    el("button", { title: meaning, ariaPressed: String(given === value), onclick: () => answer(key) }, key),
  );
  const meanings: Child = isCurrent && choices.map(({ key, meaning }) => hint(el("kbd", "", key), meaning));
  return el(
    "div",
    { className: "rating", ariaCurrent: String(isCurrent) },
    el("div", "", el("strong", "", words(field)), buttons),
    meanings,
  );
}

export function labellerView(): View {
  const [reading, form, progress] = [el("article", "detail"), el("div", ""), el("div", { role: "status" })];
  const [trouble, kappa] = [el("div", ""), el("div", "unfolded")];
  let [sample, questions]: [string[], Question[]] = [[], []];
  let saved = new Map<string, Partial<Label>>();
  let labels = new Map(saved);
  let [at, cursor, isShown] = [0, 0, false];
  let saving = Promise.resolve();
  const isDone = (id: string): boolean => questions.every(({ field }) => (labels.get(id)?.[field] ?? null) !== null);

  function drawForm(): void {
    const done = sample.filter(isDone).length;
    fill(progress, hint(`Turn ${at + 1} of ${sample.length}, ${done} labelled`), bar(done / sample.length));
    const rows = questions.map((question, index) => {
      const given = labels.get(sample[at] as string)?.[question.field];
      return questionRow(question, { given, isCurrent: index === cursor }, (key) => answer(key, index));
    });
    fill(form, rows);
  }

  const showTurn = latest<BlindTurn>(
    ({ kase, turns }) => {
      const talk = conversation(turns, kase);
      talk.classList.add("labelled");
      fill(reading, casePanel(kase), talk);
      reading.scrollTop = reading.scrollHeight;
      isShown = true;
    },
    (error) => fill(reading, failure(error)),
  );

  function goTo(index: number): void {
    if (sample[index] === undefined) return;
    [at, cursor, isShown] = [index, 0, false];
    drawForm();
    void showTurn(get("labels/turn", { id: sample[index] }));
  }

  function point(index: number): void {
    if (questions[index] === undefined) return;
    cursor = index;
    drawForm();
  }

  /** Each answer is saved at once, and in order, since a turn's last row is the one that counts. */
  function save(id: string, change: Partial<Label>): void {
    const label = { ...labels.get(id), id, ...change };
    labels.set(id, label);
    saving = saving
      .then(async () => {
        fill(kappa, agreementTable(await post<Labelling>("labels", label)));
        saved.set(id, label);
        fill(trouble);
      })
      .catch((error) => {
        // An answer that wasn't saved must not look as if it were.
        labels.set(id, saved.get(id) ?? {});
        drawForm();
        fill(trouble, failure(error));
      });
  }

  function answer(key: string, index = cursor): void {
    const question = questions[index];
    const choice = question?.choices.find((one) => one.key === key);
    // Nobody can have judged a reply that isn't on the screen yet.
    if (!isShown || !question || (!choice && key !== "x")) return;
    save(sample[at] as string, { [question.field]: choice?.value ?? null });
    point(Math.min(index + 1, questions.length - 1));
    if (index === questions.length - 1) goTo(at + 1);
  }

  void get<Labelling>("labels").then(
    (labelling) => {
      [sample, questions] = [labelling.sample, questionsOf(labelling)];
      saved = new Map(labelling.labels.map((label) => [label.id, label]));
      labels = new Map(saved);
      fill(kappa, agreementTable(labelling));
      fill(reading, sample.length === 0 && el("p", "empty", "This evaluation has no turns to label."));
      goTo(
        Math.max(
          0,
          sample.findIndex((id) => !isDone(id)),
        ),
      );
    },
    (error) => fill(reading, failure(error)),
  );

  const keysHint = hint("↑ ↓ choose a question, x leaves it blank, j and k change turns. Answers are saved as you go.");
  // It starts closed, since watching it move would tell a person what the judge said.
  const agreement = el("details", "", el("summary", "", "Agreement with the judge"), kappa);
  const side = panel("Score the last reply", progress, trouble, form, keysHint, agreement);
  return {
    node: el("div", "labeller", reading, side),
    keys: {
      ...Object.fromEntries([..."012ynx"].map((key) => [key, () => answer(key)])),
      ArrowDown: () => point(cursor + 1),
      ArrowUp: () => point(cursor - 1),
      j: () => goTo(at + 1),
      k: () => goTo(at - 1),
    },
  };
}
