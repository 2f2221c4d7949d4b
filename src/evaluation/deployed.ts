import { generalTutor } from "../../agents/general-tutor.ts";
import { trainedPlanner } from "../../agents/trained-planner.ts";
import { trainedTutor } from "../../agents/trained-tutor.ts";
import type { AdmittedCase } from "../cases/case.ts";
import type { AgentBinding } from "../engine/agents.ts";
import { addendumKey, type Templates } from "../engine/prompts.ts";
import type { TutorContext, TutorTurn } from "../tutoring/checks/tutor-checks.ts";
import type { Plan, Step } from "../tutoring/dialogue.ts";
import { answerWith } from "../tutoring/states.ts";
import { trainedPlannerValues, trainedTutorValues } from "../tutoring/training-records.ts";
import type { TutorUnderTest } from "./tutors.ts";

/** A tutor as it is deployed: its prompts are filled by the very functions that fill the training records'. */

export const NO_PLAN: Plan = { summary: "", steps: [] };

type WrittenPlan = { summary: string; steps: Omit<Step, "bugs">[] };

/** A tutor that has no plan decides no steps. */
type TutorAnswer = Omit<TutorTurn, "decisions"> & Partial<TutorTurn>;

export function withDecisions(answer: TutorAnswer): TutorTurn {
  return { ...answer, decisions: answer.decisions ?? [] };
}

export type Deployment = Pick<TutorUnderTest, "role" | "plans" | "templates">;

function trainedOn(
  templates: Templates,
  { name }: { name: string },
): Record<"template" | "addendum", string | undefined> {
  return { template: templates[name], addendum: templates[addendumKey(name)] };
}

export function deployedTutor({
  role,
  plans,
  templates,
}: Deployment): AgentBinding<Pick<TutorContext, "dialogue">, TutorAnswer> {
  const fill = ({ dialogue }: Pick<TutorContext, "dialogue">): Record<string, string> => trainedTutorValues(dialogue);
  const agent = plans === "none" ? generalTutor : trainedTutor;
  return {
    agent,
    role,
    ...(plans !== "none" && trainedOn(templates, trainedTutor)),
    fill,
    outputFor: ({ dialogue }) => answerWith<TutorAnswer>(agent.output, dialogue.states),
  };
}

export function deployedPlanner({ role, templates }: Deployment): AgentBinding<AdmittedCase, WrittenPlan> {
  return { agent: trainedPlanner, role, ...trainedOn(templates, trainedPlanner), fill: trainedPlannerValues };
}

/** Steps are numbered by their places, since progress needs ids that differ. A deployed planner knows no bug ids. */
export function planOf({ summary, steps }: WrittenPlan): Plan {
  return { summary, steps: steps.map(({ kind, objective }, index) => ({ id: index + 1, kind, objective, bugs: [] })) };
}
