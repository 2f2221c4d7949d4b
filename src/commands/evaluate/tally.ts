import { compareText } from "../../core/hash.ts";
import { plural } from "../../core/text.ts";
import { agreementOf } from "../../evaluation/agreement.ts";
import type { Label } from "../../evaluation/labels.ts";
import type { EvaluationReport, TutorReport } from "../../evaluation/report.ts";
import { compare, matchesOf } from "./compare.ts";
import { type Scored, scoredOf } from "./measures.ts";
import type { CaseResult } from "./schedule.ts";
import { type PlanVerdict, tutorReport } from "./tables.ts";

/** What is kept in memory of the cases that have been worked through. */
export interface EvaluationTally extends Pick<EvaluationReport, "left_out" | "errored" | "unfinished"> {
  dialogues: Scored[];
  plans: PlanVerdict[];
  /** By case, the ids of its tasks. */
  tasks: Map<string, string[]>;
}

export function emptyTally({
  left_out,
  errored,
  unfinished,
}: Omit<EvaluationTally, "dialogues" | "plans" | "tasks">): EvaluationTally {
  return { left_out: [...left_out], errored: [...errored], unfinished, dialogues: [], plans: [], tasks: new Map() };
}

export function addCase(tally: EvaluationTally, id: string, { dialogues, plans, missing, tasks }: CaseResult): void {
  tally.tasks.set(id, tasks);
  tally.dialogues.push(...dialogues.map(scoredOf));
  tally.plans.push(...plans.map(({ plan: _plan, raw: _raw, findings: _findings, ...verdict }) => verdict));
  const rejection = missing.find((item) => item.status === "rejected");
  if (rejection) tally.left_out.push({ id, reason: `No plan or profile was accepted. ${rejection.reason}` });
  for (const item of missing) {
    if (item.status === "errored") tally.errored.push({ id: item.id, reason: item.reason });
    if (item.status === "unfinished") tally.unfinished++;
  }
}

const byId = <Row extends { id: string }>(rows: readonly Row[]): Row[] =>
  rows.toSorted((a, b) => compareText(a.id, b.id));

export interface Design extends Pick<EvaluationReport, "seed" | "variants" | "student" | "judge"> {
  tutors: Pick<TutorReport, "label" | "model" | "plans">[];
}

function cautions({ student, judge }: Design, tutors: readonly TutorReport[]): string[] {
  const unread = judge === null ? 0 : tutors.reduce((sum, { unjudged_turns }) => sum + unjudged_turns, 0);
  const notes = [
    student === "offline" &&
      "The offline students don't read the tutor's words, so repair success and rounds say little. Give --model.",
    judge === null && "No judge scored the turns, so these are the figures that execution alone gives. Give --judge.",
    unread > 0 && `The judge's answer couldn't be read for ${plural(unread, "turn")}. The scores leave those out.`,
    tutors.some(({ model }) => model === "offline") &&
      "The offline tutor is told each state, so it never misreads one.",
  ];
  return notes.filter((note) => note !== false);
}

/** Every table, over the students whom every tutor has met. Rows are put in order, so that sums come out the same. */
export function tablesOf(
  tally: EvaluationTally,
  design: Design,
  labels: readonly Label[] | null,
): Pick<EvaluationReport, "cases" | "tutors" | "comparisons" | "agreement" | "left_out" | "errored" | "notes"> {
  const names = design.tutors.map(({ label }) => label);
  const dialogues = byId(tally.dialogues);
  const matches = matchesOf(dialogues, names.length);
  const tutors = design.tutors.map((tutor) => {
    const met = matches.map((match) => match.get(tutor.label) as Scored);
    const plans = tally.plans.filter((plan) => plan.tutor === tutor.label);
    return tutorReport(tutor, met, plans, design.variants);
  });
  const turns = dialogues.flatMap((dialogue) => dialogue.turns);
  return {
    cases: new Set(matches.flatMap((match) => [...match.values()].map(({ case_id }) => case_id))).size,
    tutors,
    comparisons: compare(matches, names, design.seed),
    agreement: labels && agreementOf(turns, labels),
    left_out: byId(tally.left_out),
    errored: byId(tally.errored),
    notes: cautions(design, tutors),
  };
}
