import type { Problem } from "../../../reasoning/problem.ts";
import type { RejectionDetail, ShownInput } from "../details.ts";
import { problemPanel } from "./answer.ts";
import { conversation, rejectedAttempts } from "./conversation.ts";
import { planSteps } from "./dialogue.ts";
import { type Child, el } from "./element.ts";
import { counted } from "./format.ts";
import { drafts, findings, folded, hint, panel, prose, tableElement, tag } from "./parts.ts";
import { casePanel, code } from "./program.ts";

const NO_PLAN =
  "A rejected dialogue's plan is kept in run.db, and this folder doesn't have the one that wrote these files.";

function inputPanels({ problem, buggy, correct, tests }: ShownInput): Child {
  const rows = tests.map(({ input, expected }, at) => [at + 1, el("pre", "", input), el("pre", "", expected)]);
  return [
    problem !== "" && panel("The problem", prose(problem)),
    el(
      "div",
      "columns",
      buggy && panel("The buggy program", code(buggy)),
      correct && panel("The correct program", code(correct)),
    ),
    rows.length > 0 && panel("Its tests", el("div", "listed", tableElement(["Test", "Input", "Expected"], rows))),
  ];
}

function problemPanels(problem: Problem): Child {
  const { premises_fol, question_fol, options_fol, answer, unit, explanation } = problem;
  const goals_fol = options_fol.length > 0 ? options_fol : [question_fol].filter(Boolean);
  return [
    problemPanel(problem, { premises_fol, goals_fol }),
    panel(
      "The source's answer",
      answer ? el("p", "large", `${answer} ${unit}`) : hint("It gives none."),
      explanation !== "" && prose(explanation),
    ),
  ];
}

/** The reason is about the last attempt, so that one is unfolded, beside the plan as it left it. */
function attemptsBesidePlan({ kase, plan, attempts }: RejectionDetail): Child {
  const last = attempts.at(-1);
  const story = [
    casePanel(kase),
    rejectedAttempts(attempts.slice(0, -1), kase, plan ?? undefined),
    last && [
      el("h2", "", `Attempt ${attempts.length}, the last, rejected after ${counted(last.turns.length, "round")}`),
      conversation(last.turns, kase, plan ?? undefined),
      drafts("draft", last.failed),
    ],
  ];
  const side = plan
    ? [planSteps(plan, last?.turns ?? [], true), folded("Summary", () => prose(plan.summary))]
    : hint(NO_PLAN);
  return el("div", "with-side", el("div", "stack", story), panel("The plan", side));
}

export function rejectionPage(row: RejectionDetail): Child {
  const { id, stage, check, reason, kase, problem, input } = row;
  return [
    el("header", "title", el("h1", "", id), tag(stage)),
    panel("Why it was left out", findings([{ check, message: reason }])),
    stage === "dialogue" ? attemptsBesidePlan(row) : kase && casePanel(kase),
    problem && problemPanels(problem),
    input && inputPanels(input),
    drafts("draft", row.drafts),
  ];
}
