// The rules of the first release. What it stored names none, so they are kept here. Nothing in this file may change.

import type { Fingerprint } from "../store/store.ts";
import type { CheckInfo } from "./checks.ts";

const AGENTS_OF_TASK: Record<string, string[]> = {
  evidence: [],
  "test-files": [],
  "passing-submissions": [],
  complete: ["statement_writer", "test_writer", "fixer", "bug_describer"],
  inject: ["statement_writer"],
  plan: ["planner", "plan_verifier"],
  profile: ["profiler"],
  dialogue: ["student", "student_verifier", "tutor", "tutor_verifier", "dialogue_verifier"],
  answer: ["formalizer", "logic_teacher", "physics_teacher"],
  solve: ["reasoner"],
  "own-plan": ["trained_planner", "plan_verifier"],
  trial: ["student", "student_verifier", "judge"],
};

const OF_A_TEACHER =
  "gold_locked unsupported_premise wrong_formula wrong_arithmetic unit_inconsistency answer_conflict " +
  "explanation_stands_alone";

const CHECKS_ON_AGENT: Record<string, string> = {
  planner: "plan_shape plan_covers_bugs plan_keeps_fix_back plan_cites_nothing_hidden",
  profiler: "profile_shape",
  student: "student_speaks_as_student code_matches_state tests_not_special_cased change_was_led_to",
  tutor:
    "state_is_read every_step_decided state_allows_progress repairs_match_execution one_question reply_is_new " +
    "no_leak reply_cites_nothing_hidden",
  formalizer: "formulas_parse",
  logic_teacher: OF_A_TEACHER,
  physics_teacher: OF_A_TEACHER,
  statement_writer: "statement_names_task statement_hides_solution statement_examples_hold",
  test_writer: "tests_run tests_show_bug",
  fixer: "fix_passes fix_is_minimal fix_is_general",
  bug_describer: "bugs_match_evidence bugs_quote_program",
};

export const FIRST_CHECKS: CheckInfo[] = Object.entries(CHECKS_ON_AGENT).flatMap(([on, names]) =>
  names.split(" ").map((name) => ({ name, version: 1, on, plugin: false })),
);

export const FIRST_TASK_VERSIONS: Record<string, number> = Object.fromEntries(
  Object.keys(AGENTS_OF_TASK).map((kind) => [kind, 1]),
);

export const FIRST_PROMPTS: Fingerprint = {
  "bug_describer prompt": "5219900994b9",
  "dialogue_verifier prompt": "ac75336704cf",
  "fixer prompt": "8a7852e3f635",
  "formalizer prompt": "944e22ccd727",
  "general_tutor prompt": "21da991ab276",
  "judge prompt": "49673887c5fa",
  "logic_teacher prompt": "ebff12a64e13",
  "physics_teacher prompt": "9cd9682e241f",
  "plan_verifier prompt": "5705779292ad",
  "planner prompt": "9e621da1dcef",
  "profiler prompt": "c54c5f6aa5ec",
  "reasoner prompt": "6ac79e97d876",
  "regeneration prompt": "ff26684d5b2a",
  "statement_writer prompt": "692071f203d2",
  "student prompt": "e38fafe7aeed",
  "student_verifier prompt": "9b7d27b88695",
  "test_writer prompt": "bc97cd9d08fc",
  "trained_planner prompt": "845d4a77147d",
  "trained_tutor prompt": "6ac96c1eac63",
  "tutor prompt": "f9c17dac16e0",
  "tutor_verifier prompt": "df5666fbe764",
};

/** A task's rules, but for its prompts. `others` are further agents that an outcome is known to have had. */
export function firstRules(kind: string, others: readonly string[] = []): Fingerprint {
  const agents = [...(AGENTS_OF_TASK[kind] ?? []), ...others];
  const checks = FIRST_CHECKS.filter(({ on }) => agents.includes(on));
  const names = [
    `${kind} task`,
    ...agents.map((name) => `${name} agent`),
    ...checks.map(({ name }) => `${name} check`),
  ];
  return Object.fromEntries(names.map((name) => [name, "1"]));
}
