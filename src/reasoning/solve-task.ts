import { reasoner } from "../../agents/reasoner.ts";
import type { AgentBinding } from "../engine/agents.ts";
import type { Outcome, Task, TaskContext } from "../engine/task.ts";
import type { Reply } from "../models/models.ts";
import { audit } from "./audit.ts";
import { consultExpert, groundsOf, NO_SYMBOLS, type Opinion } from "./experts.ts";
import type { Grounds } from "./grounds.ts";
import { statedSymbolic, usablePremiseFormulas } from "./logic/theory.ts";
import type { Formulas } from "./physics/formula-schema.ts";
import { presentProblem } from "./present.ts";
import type { Question } from "./problem.ts";
import { type Route, route } from "./router.ts";
import type { ReasoningSettings } from "./settings.ts";
import { labelOf, looseSolution, type Solution } from "./solution.ts";
import type { VoteCandidate } from "./vote.ts";

/** It has no field that could hold gold. */
export interface SolveInput {
  question: Question;
  settings: Pick<ReasoningSettings, "samples" | "temperature">;
  formulas: Formulas;
}

/** All that was gathered for one problem, before anything is chosen. */
export interface Gathered {
  route: Route;
  /** The greedy response first. Empty without a model, and null where a response gave no answer. */
  responses: (VoteCandidate | null)[];
  opinion: Opinion;
  /** The expert's answer, if it has exactly one. */
  expert: VoteCandidate | null;
}

export const reasonerBinding: AgentBinding<Question, Solution> = {
  agent: reasoner,
  fill: (question) => ({ problem: presentProblem(question) }),
};

/** A reply in the wrong format still votes if its answer can be read. One that was cut off doesn't. */
function solutionIn(reply: Reply<Solution>, grounds: Grounds): Solution | null {
  const solution = reply.ok ? reply.value : reply.failure === "unparsed" ? looseSolution(reply.raw) : null;
  if (!solution || solution.answer.trim() === "") return null;
  const label = labelOf(solution, grounds);
  if (label !== null) return { ...solution, answer: label, unit: "" };
  return grounds.task === "logic" || grounds.options.length > 0 ? null : solution;
}

/** Waits for every call, so that none is still being paid for when the first failure ends the run. */
async function sample(
  id: string,
  { question, settings }: SolveInput,
  { agents }: TaskContext,
): Promise<Reply<Solution>[]> {
  if (agents.modelOf(reasonerBinding) === null) return [];
  const calls = Array.from({ length: settings.samples }, (_, index) => {
    const temperature = index === 0 ? 0 : settings.temperature;
    return agents.ask(reasonerBinding, question, { item: id, attempt: `sample/${index + 1}`, temperature });
  });
  await Promise.allSettled(calls);
  return Promise.all(calls);
}

async function run(id: string, input: SolveInput, context: TaskContext): Promise<Outcome<Gathered>> {
  const { question, formulas } = input;
  const routed = route(question);
  const symbolic = usablePremiseFormulas(question).length > 0 ? statedSymbolic(question) : NO_SYMBOLS;
  const grounds = groundsOf(question, routed.task, symbolic);
  async function audited(solution: Solution | null | undefined): Promise<VoteCandidate | null> {
    if (!solution) return null;
    const { soundSteps, findings } = await audit(solution, grounds, formulas);
    return { solution, soundSteps, faults: findings.length };
  }
  const replies = await sample(id, input, context);
  const responses = await Promise.all(replies.map((reply) => audited(solutionIn(reply, grounds))));
  const opinion = await consultExpert(question, routed.task, formulas);
  const expert = await audited(
    opinion.kind === "answer" && opinion.solutions.length === 1 ? opinion.solutions[0] : null,
  );
  return { status: "accepted", value: { route: routed, responses, opinion, expert } };
}

export const solveTask: Task<SolveInput, Gathered> = {
  kind: "solve",
  version: 1,
  bindings: [reasonerBinding],
  expect: ({ question, settings }) => ({
    calls: { [reasonerBinding.agent.name]: settings.samples },
    promptLength: JSON.stringify(question).length,
    areTogether: true,
  }),
  run,
};
