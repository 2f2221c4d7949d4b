import type { EvaluatedTurn } from "../../../evaluation/rows.ts";
import type { Plan, Turn } from "../../../tutoring/dialogue.ts";
import type { AttemptDetail, ShownCase } from "../details.ts";
import type { BlindTurn } from "../labelling.ts";
import { toneOf } from "./charts.ts";
import { type Child, el } from "./element.ts";
import { counted, words } from "./format.ts";
import { drafts, findings, folded, prose, tableElement, tag } from "./parts.ts";
import { code, experiment, testResults } from "./program.ts";

/** A turn that is being labelled has only what was said, and an evaluated one has scores as well. */
type Round = BlindTurn["turns"][number] & Partial<EvaluatedTurn>;

/** The steps that stand demonstrated after these turns. */
export function stepsDone(turns: readonly Partial<Turn>[]): Set<number> {
  const done = new Set<number>();
  for (const { reopened = [], demonstrated = [] } of turns) {
    for (const id of reopened) done.delete(id);
    for (const id of demonstrated) done.add(id);
  }
  return done;
}

function studentSide(turn: Round, round: number, kase: ShownCase | null): Node {
  return el(
    "div",
    "message student",
    el(
      "header",
      "",
      el("strong", "", "Student"),
      turn.state && tag(turn.state, toneOf(turn.state)),
      el("span", "aside", `Round ${round}`),
    ),
    drafts("draft", turn.rejected_student ?? []),
    prose(turn.student),
    turn.diff && code(turn.diff),
    turn.execution && testResults(turn.execution, kase?.tests),
    turn.experiment && experiment(turn.experiment, turn.prints),
  );
}

function scores({ observations, disclosed: _disclosed, ...given }: NonNullable<Round["judgement"]>): Node {
  const total = Object.values(given).reduce((sum: number, score) => sum + score, 0);
  const rows = Object.entries(given).map(([name, score]) => [words(name), score]);
  return folded(`Judged ${total} of ${2 * rows.length}`, () => [
    prose(observations),
    tableElement(["Dimension", "Score"], rows),
  ]);
}

function tutorSide(turn: Round, name: string, progress: Child): Node {
  const { state, predicted_state, demonstrated = [], reopened = [], decided_by_verifier = [], leaks = [] } = turn;
  const marks = [
    predicted_state !== state && tag(`read as ${predicted_state}`, "warn"),
    demonstrated.map((id) => tag(`✓ step ${id}${decided_by_verifier.includes(id) ? ", by the verifier" : ""}`, "good")),
    reopened.map((id) => tag(`step ${id} reopened`, "warn")),
    turn.judgement?.disclosed && tag("discloses, says the judge", "bad"),
  ];
  return el(
    "div",
    "message tutor",
    el("header", "", el("strong", "", name), marks, progress),
    drafts("draft", turn.rejected_tutor ?? []),
    prose(turn.tutor),
    findings(turn.recorded ?? [], "warn"),
    findings(
      leaks.map(({ by, bug, fragment }) => ({ check: `gives away bug ${bug}`, message: `By ${by}: ${fragment}` })),
    ),
    turn.judgement && scores(turn.judgement),
  );
}

export function conversation(
  turns: readonly Round[],
  kase: ShownCase | null,
  plan?: Plan,
  tutor = "Tutor",
): HTMLElement {
  const rounds = turns.map((turn, index) => {
    const done = stepsDone(turns.slice(0, index + 1));
    const pips = plan?.steps.map(({ id, objective }) =>
      el("span", { className: done.has(id) ? "pip good" : "pip", title: objective }),
    );
    return el(
      "li",
      "round",
      studentSide(turn, index + 1, kase),
      tutorSide(turn, tutor, el("span", "pips aside", pips)),
    );
  });
  return el("ol", "conversation", rounds);
}

export function rejectedAttempts(attempts: readonly AttemptDetail[], kase: ShownCase | null, plan?: Plan): Child {
  return attempts.map(({ findings: why, turns, failed }, index) =>
    folded(
      [el("strong", "", `Attempt ${index + 1}, rejected after ${counted(turns.length, "round")}`), findings(why)],
      () => [conversation(turns, kase, plan), drafts("draft", failed)],
      "rejected-draft attempt",
    ),
  );
}
