import type { ProblemRow } from "../../corpus/files.ts";
import { modeOf } from "../../engine/checks.ts";
import type { AnswerRow } from "../../reasoning/answer-row.ts";
import { answerTask } from "../../reasoning/answer-task.ts";
import { type SolutionContext, solutionContext } from "../../reasoning/checks.ts";
import { reproveAnswer } from "../../reasoning/reprove.ts";
import { route } from "../../reasoning/router.ts";
import type { Solution } from "../../reasoning/solution.ts";
import { TEACHERS } from "../../reasoning/teacher.ts";
import { type CheckSet, compareClaims, compareRules, findingsUnder, repeatChecks } from "./checks.ts";
import { compareFields } from "./difference.ts";
import type { RowFindings } from "./report.ts";

/** A row has gold's answer and unit in place of the draft's, so what these recorded of the draft is gone. */
const OF_THE_DRAFT = ["gold_locked", "unit_inconsistency", "answer_conflict"];

export async function checkAnswer(
  answer: AnswerRow,
  problem: ProblemRow,
  checkSet: CheckSet,
  findings: RowFindings,
): Promise<void> {
  const { manifest } = checkSet;
  const { verification, rules } = answer;
  const { task } = route(problem);
  const teacher = TEACHERS[task];
  compareFields(answer, { split: problem.split }, "its problem", findings);
  compareRules(answer, [answerTask], manifest, findings);
  compareClaims(answer, { bindings: [teacher] }, manifest, findings);
  if (task !== answer.task)
    return findings.disagree("route", `It is marked ${answer.task}, but the problem is ${task}.`);

  const context = solutionContext(problem, task, verification, manifest.formulas);
  const except = OF_THE_DRAFT.filter((name) => modeOf(manifest.checks, name) === "record");
  const subject = { draft: answer, context, recorded: verification.findings, rules, except };
  await repeatChecks<Solution, SolutionContext>(teacher, subject, checkSet, findings);
  const madeUnder = { formulas: manifest.formulas, settings: manifest.settings.reasoning };
  for (const { check, message } of await reproveAnswer(answer, context, madeUnder)) {
    (check === "sound_steps" ? findingsUnder(answerTask, answer, findings) : findings).disagree(check, message);
  }
}
