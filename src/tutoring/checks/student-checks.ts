import type { Assessment } from "../../cases/case.ts";
import { describeExecution } from "../../cases/describe.ts";
import { applyFixes } from "../../cases/fixes.ts";
import { isPartialFix } from "../../cases/partial-fix.ts";
import { findSpecialCasing } from "../../cases/special-casing.ts";
import type { RejectedDraft } from "../../core/records.ts";
import type { Check } from "../../engine/checks.ts";
import { printsAdded } from "../../python/prints.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { Profile } from "../dialogue.ts";
import { bugStatus, type DialogueState } from "../dialogue-state.ts";
import { reachedBugs } from "../reach.ts";
import { advances, type State } from "../states.ts";
import { type ExecutedTurn, sameProgram } from "../student-turn.ts";
import { citesHiddenSources } from "./hidden-sources.ts";
import { sameWords, withoutCode } from "./prose.ts";

export interface StudentContext {
  dialogue: DialogueState;
  state: State;
  profile: Profile;
  sandbox: Sandbox;
  /** Whether a verifier will settle what execution can't. */
  verifierDecides: boolean;
  /** Whether a student may try things out. */
  experiments: boolean;
  earlierAttempt?: RejectedDraft | undefined;
}

const TUTORS_VOICE =
  /^[^\p{L}\n]*(?:tutor|teacher|assistant)[^\p{L}\n]*[:：]|\byour (?:code|program|function|loop|solution|output)\b/imu;

const studentSpeaksAsStudent: Check<ExecutedTurn, StudentContext> = {
  name: "student_speaks_as_student",
  version: 2,
  run({ message, code, experiment }, { dialogue: { kase, turns } }) {
    if (message === "") return ["The message is empty."];
    const last = turns.at(-1);
    // "Like this?" may well come twice, with another program each time.
    const isStale = last && code === null && !experiment && sameWords(message, last.student);
    const voice = TUTORS_VOICE.exec(withoutCode(message))?.[0];
    return [
      ...(voice
        ? [`"${voice.trim()}" is how the tutor speaks. You are the student, and the program is your own.`]
        : []),
      ...(last && sameWords(message, last.tutor) ? ["The message repeats the tutor's. Answer it as the student."] : []),
      ...(isStale ? ["The message repeats your last one. Respond to the tutor."] : []),
      ...citesHiddenSources(message, `${kase.problem}\n${kase.buggy_code}`),
    ];
  },
};

function newlyRepaired(dialogue: DialogueState, assessment: Assessment): number[] {
  return dialogue.kase.evidence.bugs
    .map(({ id }) => id)
    .filter((id) => bugStatus(assessment, id) === "repaired" && bugStatus(dialogue.assessment, id) !== "repaired");
}

function onlyAddsPrints(before: string, after: string): boolean {
  const { count, changesMore } = printsAdded(before, after);
  return count > 0 && !changesMore;
}

/** What is wrong with code that was sent in a state that may repair. */
function faultsOfRightChange(
  code: string,
  assessment: Assessment,
  { dialogue, state, verifierDecides }: StudentContext,
): string[] {
  const { kase, turns } = dialogue;
  if (assessment.execution.passed) return [];
  const results = describeExecution(kase, assessment.execution);
  const brokeOne = dialogue.assessment.bugs.some(
    (was, index) => was === "repaired" && assessment.bugs[index] === "present",
  );
  if (dialogue.assessment.execution.passed || brokeOne) {
    return [`The state is ${state}, but the code breaks what was already mended. ${results}`];
  }
  const undoes = [kase.buggy_code, ...turns.map((turn) => turn.code ?? "")].some((old) => sameProgram(old, code));
  const beyondExecution = kase.evidence.rewrite || assessment.bugs.includes("unknown");
  if (newlyRepaired(dialogue, assessment).length > 0 || undoes || onlyAddsPrints(dialogue.code, code)) return [];
  if (isPartialFix(kase, dialogue, { code, assessment })) return [];
  if (beyondExecution && verifierDecides) return [];
  return [`The state is ${state}, but the code mends no bug. Make the right change, or send no code. ${results}`];
}

/** A correct repair repairs, and an incorrect one doesn't. */
const codeMatchesState: Check<ExecutedTurn, StudentContext> = {
  name: "code_matches_state",
  version: 2,
  run({ code, assessment }, context) {
    const { dialogue, state } = context;
    if (code === null || assessment === null) return [];
    if (advances(state)) return faultsOfRightChange(code, assessment, context);
    if (state === "start") return ["The first turn shows the program as it is. Send no code."];
    if (dialogue.assessment.execution.passed)
      return [`The program already passes, so send no code when the state is ${state}.`];
    const earlierRepairs = dialogue.plan.steps.filter(
      ({ id, kind }) => kind === "repair" && dialogue.demonstrated.includes(id),
    );
    const mends = newlyRepaired(dialogue, assessment).some(
      (id) => !earlierRepairs.some(({ bugs }) => bugs.includes(id)),
    );
    if (!assessment.execution.passed && !mends && isPartialFix(dialogue.kase, dialogue, { code, assessment }))
      return [`The state is ${state}, but the change is a right part of the fix. Send one that isn't, or no code.`];
    return assessment.execution.passed || mends
      ? [
          `The state is ${state}, but running the code shows that it mends a bug. Send a change that doesn't, or no code.`,
        ]
      : [];
  },
};

const testsAreNotSpecialCased: Check<ExecutedTurn, StudentContext> = {
  name: "tests_not_special_cased",
  version: 1,
  async run({ code }, { dialogue, sandbox }) {
    const finding = code === null ? null : await findSpecialCasing(dialogue.kase, code, sandbox);
    return finding === null ? [] : [finding];
  },
};

const changeWasLedTo: Check<ExecutedTurn, StudentContext> = {
  name: "change_was_led_to",
  version: 1,
  run({ code, assessment }, { dialogue, state }) {
    if (code === null || assessment === null || !advances(state) || dialogue.assessment.execution.passed) return [];
    const { kase } = dialogue;
    const reached = reachedBugs(dialogue);
    if (reached === "all") return [];
    const repaired = newlyRepaired(dialogue, assessment);
    if (reached.length === 0 && (assessment.execution.passed || repaired.length > 0)) {
      return ["The conversation hasn't led to a repair yet. Answer the tutor's question, and send no code."];
    }
    const settled = dialogue.plan.steps.filter(
      ({ id, kind }) => kind === "repair" && dialogue.demonstrated.includes(id),
    );
    const allowed = [...reached, ...settled.flatMap(({ bugs }) => bugs)];
    // A fix of the student's own may mend a second bug by the way. Only the reference's own edit is suspect.
    const holdsFix = (id: number): boolean => sameProgram(applyFixes(kase, code, [id]) ?? "", code);
    return kase.evidence.bugs
      .filter(({ id }) => repaired.includes(id) && !allowed.includes(id) && holdsFix(id))
      .map(
        ({ line }) =>
          `The code also mends the bug at line ${line}, which the conversation hasn't come to. Leave that part as it was.`,
      );
  },
};

/** Turned off, it takes experiments out of the method, as the paper has none. */
export const experimentsShowSomething: Check<ExecutedTurn, StudentContext> = {
  name: "experiments",
  version: 1,
  run({ code, experiment }) {
    const isSilent = code === null && experiment?.program === null && experiment.output + experiment.error === "";
    // A function that returns None is worth seeing, but an assignment alone is not.
    return isSilent && !experiment.source.includes("(")
      ? ["What you run shows nothing. End it with an expression or a `print`, or run nothing."]
      : [];
  },
};

export const STUDENT_CHECKS = [
  studentSpeaksAsStudent,
  codeMatchesState,
  testsAreNotSpecialCased,
  changeWasLedTo,
  experimentsShowSomething,
];
