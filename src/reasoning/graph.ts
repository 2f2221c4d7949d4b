// The reasoning method: route a problem, set its gold against an expert or a model that hasn't seen it, and have a
// teacher explain what is left.

import { lazyGraph, node } from "../engine/langgraph.ts";
import { reviewFinding } from "../engine/redo.ts";
import { checkDraft, type Drafts, type Loop, NO_DRAFTS, verifyDraft, writeDraft } from "../engine/refine.ts";
import { type Outcome, rejectedAfter, type TaskContext } from "../engine/task.ts";
import { isAsked } from "../engine/verifier.ts";
import { type Anchor, anchorGold, isReproduced, lacksFormulas } from "./anchor.ts";
import { type AnswerInput, answerOutcome, unteachable, unusableGold, type VerifiedAnswer } from "./answer-outcome.ts";
import { blindSolverBinding, isCalculated } from "./blind-solver.ts";
import { afterSecondTry, anchorByFormulas, anchorBySolution } from "./blind-tries.ts";
import { solutionContext } from "./checks.ts";
import { NO_SYMBOLS } from "./experts.ts";
import { formalizerBinding } from "./formalize.ts";
import type { Symbolic } from "./logic/theory.ts";
import { withoutGold } from "./problem.ts";
import { route, type TaskName } from "./router.ts";
import { type Solution, solutionFields } from "./solution.ts";
import { TEACHERS, type TeacherContext, teacherContext } from "./teacher.ts";

type AnswerState = {
  subject: TaskName;
  /** What is known of gold so far. */
  anchor: Anchor;
  /** Who works on it next, once gold has been set against the expert or a blind try. */
  next: "formalize" | "solve_blind" | "reproduced" | "teach";
  /** The blind tries that have been compared with gold, and the drafts that they took. */
  blind: { tries: number; drafts: number };
  formulaDrafts: Drafts<Symbolic>;
  blindDrafts: Drafts<Solution>;
  solutionDrafts: Drafts<Solution>;
  /** Set by the node that ends the work. */
  outcome: Outcome<VerifiedAnswer> | null;
};

type AnswerSetup = AnswerInput & { item: string; task: TaskContext };
type Update = Partial<AnswerState>;

function routeProblem(_: AnswerState, { problem }: AnswerSetup): Update {
  const subject = route(problem).task;
  return { subject, outcome: unusableGold(problem, subject) };
}

/** The expert goes by the problem as it stands. What it leaves open is tried blind. */
async function expert({ subject }: AnswerState, setup: AnswerSetup): Promise<Update> {
  const { problem, formulas, task } = setup;
  const anchor = await anchorGold(problem, subject, formulas);
  if (lacksFormulas(anchor, problem) && task.agents.hasModel(formalizerBinding)) return { anchor, next: "formalize" };
  const isOpen = subject === "physics" && anchor.kind === "unconfirmed" && isCalculated(problem);
  if (isOpen && isAsked(blindSolverBinding, task)) return { anchor, next: "solve_blind" };
  return { anchor, next: "teach", outcome: unteachable(anchor, setup, subject, task) };
}

async function formalizer({ blind, formulaDrafts }: AnswerState, setup: AnswerSetup): Promise<Update> {
  const { problem, settings, task } = setup;
  const place = blind.tries === 0 ? "formalizer" : "second formalizer";
  const loop = { item: problem.id, place, attempts: settings.attempts, context: withoutGold(problem) };
  return { formulaDrafts: await writeDraft(formalizerBinding, loop, formulaDrafts, task) };
}

async function blindSolver({ blind }: AnswerState, { item, problem, task }: AnswerSetup): Promise<Update> {
  const loop = { item, place: `blind/${blind.tries + 1}`, attempts: 1, context: withoutGold(problem) };
  return { blindDrafts: await writeDraft(blindSolverBinding, loop, NO_DRAFTS, task) };
}

/** Sets a blind try against gold. A first that contradicts it calls for a second. */
async function compare(state: AnswerState, setup: AnswerSetup): Promise<Update> {
  const { subject, anchor: before, formulaDrafts, blindDrafts } = state;
  const { problem, formulas, task } = setup;
  const { draft, rejected } = subject === "logic" ? formulaDrafts : blindDrafts;
  if (rejected[0]?.findings[0]?.check === "missing_datum") return { outcome: rejectedAfter(rejected) };
  const blind = { tries: state.blind.tries + 1, drafts: state.blind.drafts + rejected.length + Number(draft !== null) };
  const shown = await (subject === "logic"
    ? anchorByFormulas(problem, formulaDrafts)
    : anchorBySolution(solutionContext(problem, subject, NO_SYMBOLS, formulas), blindDrafts));
  const anchor =
    before.kind === "contested" ? afterSecondTry(before, shown, { task: subject, options: problem.options }) : shown;
  if (anchor.kind === "contested" && blind.tries === 1 && isAsked(blindSolverBinding, task)) {
    return { anchor, blind, next: subject === "logic" ? "formalize" : "solve_blind" };
  }
  const next = isReproduced(anchor) && !setup.redo ? "reproduced" : "teach";
  return { anchor, blind, next, outcome: unteachable(anchor, setup, subject, task) };
}

/** A blind solution, or one that was sent back, uses up none of the teacher's attempts. Offline there is only one. */
function solutionLoop({ subject, anchor }: AnswerState, setup: AnswerSetup): Loop<TeacherContext> {
  const { item, problem, formulas, settings, redo, task } = setup;
  const earlier = redo ? redo.earlier.rejected_drafts.length + 1 : Number(isReproduced(anchor));
  const attempts = (task.agents.hasModel(TEACHERS[subject]) ? settings.attempts : 1) + earlier;
  const context = teacherContext(problem, subject, anchor, formulas);
  return { item, place: "teacher", attempts, context, note: redo && reviewFinding(redo) };
}

/** A blind solution that reached gold is the first draft, and is held to all that a teacher's is. */
async function check(state: AnswerState, setup: AnswerSetup): Promise<Update> {
  const { derivation } = state.anchor as Anchor & { kind: "confirmed" };
  const loop = solutionLoop(state, setup);
  return { solutionDrafts: await checkDraft(TEACHERS[state.subject], loop, derivation, NO_DRAFTS, setup.task) };
}

/** The first draft from gold, and each revision from the findings. */
async function teacher(state: AnswerState, setup: AnswerSetup): Promise<Update> {
  const loop = solutionLoop(state, setup);
  return { solutionDrafts: await writeDraft(TEACHERS[state.subject], loop, state.solutionDrafts, setup.task) };
}

async function explanationVerifier(state: AnswerState, setup: AnswerSetup): Promise<Update> {
  const loop = solutionLoop(state, setup);
  return { solutionDrafts: await verifyDraft(TEACHERS[state.subject], loop, state.solutionDrafts, setup.task) };
}

/** Says how far the accepted solution is verified. */
async function grade(state: AnswerState, setup: AnswerSetup): Promise<Update> {
  const { solutionDrafts, blind } = state;
  if (solutionDrafts.status !== "accepted") return { outcome: rejectedAfter(solutionDrafts.rejected) };
  const work = { ...solutionDrafts, blindDrafts: blind.drafts };
  return { outcome: await answerOutcome(solutionLoop(state, setup).context, work, setup.settings, setup.task) };
}

const afterRoute = ({ outcome }: AnswerState): string => (outcome ? "set_aside" : "routed");
const afterAnchor = ({ outcome, next }: AnswerState): string => (outcome ? "set_aside" : next);
const afterFormalizer = ({ formulaDrafts }: AnswerState): string =>
  formulaDrafts.status === "regenerate" ? "regenerate" : "finish";
const afterDraft = ({ solutionDrafts: { status } }: AnswerState): string =>
  status === "regenerate" || status === "verify" ? status : "finish";

export const answerGraph = lazyGraph<AnswerState, AnswerSetup>(({ Annotation, StateGraph, START, END }) => {
  const state = Annotation.Root({
    subject: Annotation<AnswerState["subject"]>,
    anchor: Annotation<AnswerState["anchor"]>,
    next: Annotation<AnswerState["next"]>,
    blind: Annotation<AnswerState["blind"]>,
    formulaDrafts: Annotation<AnswerState["formulaDrafts"]>,
    blindDrafts: Annotation<AnswerState["blindDrafts"]>,
    solutionDrafts: Annotation<AnswerState["solutionDrafts"]>,
    outcome: Annotation<AnswerState["outcome"]>,
  });
  const anchored = { formalize: "formalizer", solve_blind: "blind_solver", teach: "teacher", set_aside: END } as const;
  const drafted = { verify: "explanation_verifier", regenerate: "revise", finish: "grade" } as const;
  return new StateGraph(state)
    .addNode("route", node(routeProblem))
    .addNode("expert", node(expert))
    .addNode("formalizer", node(formalizer))
    .addNode("blind_solver", node(blindSolver))
    .addNode("compare", node(compare))
    .addNode("check", node(check))
    .addNode("teacher", node(teacher))
    .addNode("revise", node(teacher))
    .addNode("explanation_verifier", node(explanationVerifier))
    .addNode("grade", node(grade))
    .addEdge(START, "route")
    .addConditionalEdges("route", afterRoute, { routed: "expert", set_aside: END })
    .addConditionalEdges("expert", afterAnchor, anchored)
    .addConditionalEdges("formalizer", afterFormalizer, { regenerate: "formalizer", finish: "compare" })
    .addEdge("blind_solver", "compare")
    .addConditionalEdges("compare", afterAnchor, { ...anchored, reproduced: "check" })
    .addConditionalEdges("check", afterDraft, drafted)
    .addConditionalEdges("teacher", afterDraft, drafted)
    .addConditionalEdges("revise", afterDraft, drafted)
    .addConditionalEdges("explanation_verifier", afterDraft, { regenerate: "revise", finish: "grade" })
    .addEdge("grade", END)
    .compile();
});

const START_STATE: AnswerState = {
  subject: "logic",
  anchor: { kind: "unconfirmed", check: "unverified", reason: "" },
  next: "teach",
  blind: { tries: 0, drafts: 0 },
  formulaDrafts: NO_DRAFTS,
  blindDrafts: NO_DRAFTS,
  solutionDrafts: NO_DRAFTS,
  outcome: null,
};

/** The answer that a reviewer sent back is the teacher's last rejected draft. The blind tries before it are stored. */
function draftsBefore({ redo }: AnswerInput): Drafts<Solution> {
  if (!redo) return NO_DRAFTS;
  const sentBack = { text: JSON.stringify(solutionFields(redo.earlier)), findings: [reviewFinding(redo)] };
  return { ...NO_DRAFTS, rejected: [...redo.earlier.rejected_drafts, sentBack] };
}

export async function runAnswer(setup: AnswerSetup): Promise<Outcome<VerifiedAnswer>> {
  const start = { ...START_STATE, solutionDrafts: draftsBefore(setup) };
  return (await answerGraph.run(start, setup)).outcome as Outcome<VerifiedAnswer>;
}
