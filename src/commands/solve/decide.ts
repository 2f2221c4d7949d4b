import { isUnproved } from "../../reasoning/against-gold.ts";
import type { Opinion } from "../../reasoning/experts.ts";
import { formatFormula } from "../../reasoning/logic/formula.ts";
import { parseLogicStep } from "../../reasoning/logic/steps.ts";
import { usablePremiseFormulas } from "../../reasoning/logic/theory.ts";
import { parseStep } from "../../reasoning/physics/step.ts";
import type { Question } from "../../reasoning/problem.ts";
import { route, type TaskName } from "../../reasoning/router.ts";
import { type Kind, type Solution, siValueOf } from "../../reasoning/solution.ts";
import type { Gathered } from "../../reasoning/solve-task.ts";
import { type VoteCandidate, vote } from "../../reasoning/vote.ts";

/** A row of the file that `solve` writes. */
export interface SolvedRow {
  id: string;
  task: TaskName;
  /** Null for an abstention. */
  answer: string | null;
  unit: string;
  si_value: number | null;
  /** The expert's own, or the share of the responses that agree. */
  confidence: number;
  premises: number[];
  explanation: string;
  symbolic_form: string;
  trace: string[];
  /** `unfinished`: an error, the budget or an interruption came first, and the next run takes it up. */
  decided_by: "vote" | "expert" | "abstained" | "unfinished";
  reason: string;
  route: string;
}

/** The answer at each stage of the ablation. */
export interface Decision {
  greedy: VoteCandidate | null;
  voted: VoteCandidate | null;
  final: VoteCandidate | null;
  row: SolvedRow;
}

/** Logic: the premises' formulas and what they give. Physics: the formulas used. */
function symbolicForm({ premises, trace }: Solution, question: Question, task: TaskName): string {
  if (task === "physics") return trace.flatMap((line) => parseStep(line)?.formula ?? []).join("; ");
  const last = parseLogicStep(trace.at(-1) ?? "");
  if (typeof last === "string") return "";
  if (last.cited === null) return trace.join("; ");
  const formulas = usablePremiseFormulas(question);
  return `${premises.flatMap((number) => formulas[number - 1]?.trim() ?? []).join("; ")} ⊢ ${formatFormula(last.formula)}`.trim();
}

export function unansweredRow(question: Question, decided_by: SolvedRow["decided_by"], reason: string): SolvedRow {
  const routed = route(question);
  const blank = { answer: null, unit: "", si_value: null, confidence: 0, premises: [], explanation: "" };
  return {
    id: question.id,
    task: routed.task,
    ...blank,
    symbolic_form: "",
    trace: [],
    decided_by,
    reason,
    route: routed.reason,
  };
}

/** Finding no proof may only show a gap in the formulas, so by default it doesn't override a model. */
const UNPROVED_CONFIDENCE = 0.8;
const UNPROVED_NOTE = "The formulas prove no answer, which may be a gap in them.";

function weighed(opinion: Opinion, kind: Kind): Opinion {
  if (opinion.kind === "abstention" || !opinion.solutions.some((found) => isUnproved(found, kind))) return opinion;
  const confidence = Math.min(opinion.confidence, UNPROVED_CONFIDENCE);
  return { ...opinion, confidence, notes: [UNPROVED_NOTE, ...opinion.notes] };
}

function whyNoAnswer({ responses, opinion, expert }: Gathered): string {
  const model = responses.length > 0 ? "No response held an answer. " : "";
  if (opinion.kind === "abstention") return model + opinion.reason;
  if (expert) return `${model}The expert's confidence, ${opinion.confidence}, is too low to override.`;
  return `${model}Options ${opinion.solutions.map(({ answer }) => answer).join(" and ")} all follow from the premises.`;
}

/** The vote stands unless the expert is sure enough to override it. With no model, the expert answers alone. */
export function decide(question: Question, gathered: Gathered, overrideConfidence: number): Decision {
  const { responses, expert } = gathered;
  const kind = { task: gathered.route.task, options: question.options };
  const opinion = weighed(gathered.opinion, kind);
  const voted = vote(responses, kind);
  const stages = { greedy: responses[0] ?? null, voted: voted?.winner ?? null };
  const answered = (final: VoteCandidate, by: "vote" | "expert", confidence: number, reason: string): Decision => {
    const { answer, unit, premises, explanation, trace } = final.solution;
    const symbolic_form = symbolicForm(final.solution, question, kind.task);
    const given = { answer, unit, si_value: siValueOf(final.solution, kind), confidence, premises, explanation };
    return { ...stages, final, row: { ...unansweredRow(question, by, reason), ...given, symbolic_form, trace } };
  };
  const mayAnswer = (confidence: number): boolean => responses.length === 0 || confidence >= overrideConfidence;
  if (expert && opinion.kind === "answer" && mayAnswer(opinion.confidence)) {
    return answered(expert, "expert", opinion.confidence, opinion.notes.join(" "));
  }
  if (voted) {
    return answered(
      voted.winner,
      "vote",
      voted.votes / responses.length,
      `${voted.votes} of ${responses.length} responses agree.`,
    );
  }
  return { ...stages, final: null, row: unansweredRow(question, "abstained", whyNoAnswer({ ...gathered, opinion })) };
}
