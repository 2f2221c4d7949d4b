// The reasoning method: route a problem, set its gold against an expert, and have a teacher explain it.

import { lazyGraph, node } from "../engine/langgraph.ts";
import { type Drafts, NO_DRAFTS, writeDraft } from "../engine/refine.ts";
import { type Outcome, rejectedAfter, type TaskContext } from "../engine/task.ts";
import { type Anchor, anchorByFormulas, anchorGold, lacksFormulas } from "./anchor.ts";
import { type AnswerInput, answerOutcome, unteachable, unusableGold, type VerifiedAnswer } from "./answer-outcome.ts";
import { formalizerBinding } from "./formalize.ts";
import type { Symbolic } from "./logic/theory.ts";
import { withoutGold } from "./problem.ts";
import { route, type TaskName } from "./router.ts";
import type { Solution } from "./solution.ts";
import { TEACHERS, teacherContext } from "./teacher.ts";

type AnswerState = {
  subject: TaskName;
  /** What the expert makes of gold. Null until it has said. */
  anchor: Anchor | null;
  formulaDrafts: Drafts<Symbolic>;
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

/** The expert goes by the problem's own formulas or, on its second visit, by the formalizer's. */
async function expert({ subject, formulaDrafts }: AnswerState, setup: AnswerSetup): Promise<Update> {
  const { problem, formulas, task } = setup;
  const isFirstVisit = formulaDrafts.status === "regenerate";
  const anchor = await (isFirstVisit
    ? anchorGold(problem, subject, formulas)
    : anchorByFormulas(problem, formulaDrafts));
  if (lacksFormulas(anchor, problem) && task.agents.hasModel(formalizerBinding)) return {};
  return { anchor, outcome: unteachable(anchor, setup, subject, task.agents.hasModel(TEACHERS[subject])) };
}

async function formalizer({ formulaDrafts }: AnswerState, { problem, settings, task }: AnswerSetup): Promise<Update> {
  const loop = { item: problem.id, place: "formalizer", attempts: settings.attempts, context: withoutGold(problem) };
  return { formulaDrafts: await writeDraft(formalizerBinding, loop, formulaDrafts, task) };
}

/** The first draft, and each revision from the checks' findings. The offline teacher has only one draft to give. */
async function teacher({ subject, anchor, solutionDrafts }: AnswerState, setup: AnswerSetup): Promise<Update> {
  const { item, problem, formulas, settings, task } = setup;
  const writer = TEACHERS[subject];
  const attempts = task.agents.hasModel(writer) ? settings.attempts : 1;
  const context = teacherContext(problem, subject, anchor as Anchor, formulas);
  return {
    solutionDrafts: await writeDraft(writer, { item, place: "teacher", attempts, context }, solutionDrafts, task),
  };
}

/** Says how far the accepted solution is verified. */
async function grade({ subject, anchor, solutionDrafts }: AnswerState, setup: AnswerSetup): Promise<Update> {
  if (solutionDrafts.status !== "accepted") return { outcome: rejectedAfter(solutionDrafts.rejected) };
  const context = teacherContext(setup.problem, subject, anchor as Anchor, setup.formulas);
  return { outcome: await answerOutcome(context, solutionDrafts, setup.settings, setup.task) };
}

const afterRoute = ({ outcome }: AnswerState): string => (outcome ? "set_aside" : "routed");
const afterFormalizer = ({ formulaDrafts }: AnswerState): string =>
  formulaDrafts.status === "regenerate" ? "regenerate" : "finish";
const afterTeacher = ({ solutionDrafts }: AnswerState): string =>
  solutionDrafts.status === "regenerate" ? "regenerate" : "finish";

function afterExpert({ anchor, outcome }: AnswerState): string {
  if (outcome) return "set_aside";
  return anchor ? "teach" : "formalize";
}

export const answerGraph = lazyGraph<AnswerState, AnswerSetup>(({ Annotation, StateGraph, START, END }) => {
  const state = Annotation.Root({
    subject: Annotation<AnswerState["subject"]>,
    anchor: Annotation<AnswerState["anchor"]>,
    formulaDrafts: Annotation<AnswerState["formulaDrafts"]>,
    solutionDrafts: Annotation<AnswerState["solutionDrafts"]>,
    outcome: Annotation<AnswerState["outcome"]>,
  });
  return new StateGraph(state)
    .addNode("route", node(routeProblem))
    .addNode("expert", node(expert))
    .addNode("formalizer", node(formalizer))
    .addNode("teacher", node(teacher))
    .addNode("revise", node(teacher))
    .addNode("grade", node(grade))
    .addEdge(START, "route")
    .addConditionalEdges("route", afterRoute, { routed: "expert", set_aside: END })
    .addConditionalEdges("expert", afterExpert, { formalize: "formalizer", teach: "teacher", set_aside: END })
    .addConditionalEdges("formalizer", afterFormalizer, { regenerate: "formalizer", finish: "expert" })
    .addConditionalEdges("teacher", afterTeacher, { regenerate: "revise", finish: "grade" })
    .addConditionalEdges("revise", afterTeacher, { regenerate: "revise", finish: "grade" })
    .addEdge("grade", END)
    .compile();
});

export async function runAnswer(setup: AnswerSetup): Promise<Outcome<VerifiedAnswer>> {
  const start = { anchor: null, formulaDrafts: NO_DRAFTS, solutionDrafts: NO_DRAFTS, outcome: null };
  return (await answerGraph.run({ subject: "logic", ...start }, setup)).outcome as Outcome<VerifiedAnswer>;
}
