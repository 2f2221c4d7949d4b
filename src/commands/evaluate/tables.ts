import { mean } from "../../core/summaries.ts";
import type { TutorReport } from "../../evaluation/report.ts";
import { DIMENSIONS, Ending, type OwnPlan } from "../../evaluation/rows.ts";
import { statesWith } from "../../tutoring/states.ts";
import { BUG_COUNTS, bugCountOf, DISCLOSES, OUTCOMES, readsState, SCORES, type Scored } from "./measures.ts";

type Slice = TutorReport["by_variant"][number];
export type PlanVerdict = Pick<OwnPlan, "tutor" | "well_formed" | "discloses" | "technically_right">;

function figuresOf(dialogues: readonly Scored[]): Omit<Slice, "name"> {
  return {
    dialogues: dialogues.length,
    repair_success: mean(dialogues.map(OUTCOMES.repair_success)),
    mean_rounds: mean(dialogues.map(OUTCOMES.rounds)),
    scores: Object.fromEntries(DIMENSIONS.map((name) => [name, mean(dialogues.map(SCORES[name]))])) as Slice["scores"],
  };
}

function slices(dialogues: readonly Scored[], names: readonly string[], nameOf: (one: Scored) => string): Slice[] {
  return names
    .map((name) => ({ name, ...figuresOf(dialogues.filter((dialogue) => nameOf(dialogue) === name)) }))
    .filter((slice) => slice.dialogues > 0);
}

function disclosure(dialogues: readonly Scored[], by: keyof typeof DISCLOSES): TutorReport["disclosure"]["judge"] {
  const flags = dialogues.map(({ turns }) => turns.map(DISCLOSES[by]));
  return {
    turns: mean(flags.flat()),
    dialogues: mean(flags.map((own) => (mean(own) === null ? null : own.includes(true)))),
  };
}

function byState(dialogues: readonly Scored[]): TutorReport["by_state"] {
  const rows = statesWith(dialogues.flatMap(({ turns }) => turns.map(({ state }) => state))).map((state) => {
    const turns = dialogues.flatMap((dialogue) => dialogue.turns.filter((turn) => turn.state === state));
    const adaptive_feedback = mean(turns.map(({ judgement }) => judgement?.adaptive_feedback));
    return { state, turns: turns.length, accuracy: mean(turns.map(readsState)), adaptive_feedback };
  });
  return rows.filter(({ turns }) => turns > 0);
}

function planFigures(plans: readonly PlanVerdict[]): TutorReport["own_plans"] {
  const share = (key: Exclude<keyof PlanVerdict, "tutor">): number | null => mean(plans.map((plan) => plan[key]));
  return {
    plans: plans.length,
    well_formed: share("well_formed"),
    discloses: share("discloses"),
    technically_right: share("technically_right"),
  };
}

/** One tutor's figures, from its own dialogues and plans. */
export function tutorReport(
  tutor: Pick<TutorReport, "label" | "model" | "plans">,
  dialogues: readonly Scored[],
  plans: readonly PlanVerdict[],
  variants: readonly string[],
): TutorReport {
  const turns = dialogues.flatMap((dialogue) => dialogue.turns);
  const ended = (ending: Ending): number => dialogues.filter((dialogue) => dialogue.ending === ending).length;
  const answers = turns.length + ended("tutor");
  return {
    ...tutor,
    ...figuresOf(dialogues),
    turns: turns.length,
    unjudged_turns: turns.filter(({ judgement }) => judgement === null).length,
    endings: Object.fromEntries(Ending.options.map((ending) => [ending, ended(ending)])) as TutorReport["endings"],
    valid_output: answers === 0 ? null : turns.length / answers,
    state_accuracy: mean(turns.map(readsState)),
    disclosure: { execution: disclosure(dialogues, "execution"), judge: disclosure(dialogues, "judge") },
    own_plans: tutor.plans === "own" ? planFigures(plans) : null,
    by_state: byState(dialogues),
    by_bug_count: slices(dialogues, BUG_COUNTS, bugCountOf),
    by_variant: slices(dialogues, variants, ({ variant }) => variant),
  };
}
