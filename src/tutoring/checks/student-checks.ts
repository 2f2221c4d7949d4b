import { diffLines } from "diff";
import { assess } from "../../cases/assess.ts";
import type { Assessment } from "../../cases/case.ts";
import { describeExecution } from "../../cases/describe.ts";
import { applyFixes } from "../../cases/fixes.ts";
import { findSpecialCasing } from "../../cases/special-casing.ts";
import type { RejectedDraft } from "../../core/records.ts";
import type { Check } from "../../engine/checks.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { Profile } from "../dialogue.ts";
import { bugStatus, type DialogueState, type StudentTurn } from "../dialogue-state.ts";
import { reachedBugs } from "../reach.ts";
import { advances, type State } from "../states.ts";
import { citesHiddenSources } from "./hidden-sources.ts";
import { sameWords, withoutCode } from "./prose.ts";

export interface StudentContext {
  dialogue: DialogueState;
  state: State;
  profile: Profile;
  sandbox: Sandbox;
  /** Whether a verifier will settle what execution can't. */
  verifierDecides: boolean;
  earlierAttempt?: RejectedDraft | undefined;
}

/** A student's turn, with what execution says of its code. */
export interface ExecutedTurn extends StudentTurn {
  assessment: Assessment | null;
}

export function sameProgram(a: string, b: string): boolean {
  const bare = (code: string): string =>
    code
      .replace(/[ \t]+$/gm, "")
      .replace(/\n+/g, "\n")
      .replace(/^\n|\n$/g, "");
  return bare(a) === bare(b);
}

/** Runs a turn's code. A fence around it is dropped, and code that changes nothing counts as none. */
export async function executeTurn(
  { message, code }: StudentTurn,
  dialogue: DialogueState,
  sandbox: Sandbox,
): Promise<ExecutedTurn> {
  const plain = (code ?? "").replace(/\r\n?/g, "\n").replace(/^\s*```\w*[ \t]*\n([\s\S]*?)```\s*$/, "$1");
  if (plain.trim() === "" || sameProgram(plain, dialogue.code))
    return { message: message.trim(), code: null, assessment: null };
  return { message: message.trim(), code: plain, assessment: await assess(dialogue.kase, plain, sandbox) };
}

const TUTORS_VOICE = /^\W*(?:tutor|teacher|assistant)\W*:|\byour (?:code|program|function|loop|solution|output)\b/im;

const studentSpeaksAsStudent: Check<ExecutedTurn, StudentContext> = {
  name: "student_speaks_as_student",
  version: 1,
  run({ message }, { dialogue: { kase, turns } }) {
    if (message === "") return ["The message is empty."];
    const last = turns.at(-1);
    const voice = TUTORS_VOICE.exec(withoutCode(message))?.[0];
    return [
      ...(voice
        ? [`"${voice.trim()}" is how the tutor speaks. You are the student, and the program is your own.`]
        : []),
      ...(last && sameWords(message, last.tutor) ? ["The message repeats the tutor's. Answer it as the student."] : []),
      ...(last && sameWords(message, last.student) ? ["The message repeats your last one. Respond to the tutor."] : []),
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
  const changes = diffLines(`${before.trimEnd()}\n`, `${after.trimEnd()}\n`).filter(
    (part) => part.added || part.removed,
  );
  return changes.every(
    ({ added, value }) => added && value.split("\n").every((line) => /^\s*(print\(.*)?$/.test(line)),
  );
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
  if (beyondExecution && verifierDecides) return [];
  return [`The state is ${state}, but the code mends no bug. Make the right change, or send no code. ${results}`];
}

/** A correct repair repairs, and an incorrect one doesn't. */
const codeMatchesState: Check<ExecutedTurn, StudentContext> = {
  name: "code_matches_state",
  version: 1,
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

export const STUDENT_CHECKS = [studentSpeaksAsStudent, codeMatchesState, testsAreNotSpecialCased, changeWasLedTo];
