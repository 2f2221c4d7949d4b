// What the writers are told about code. It says beforehand what the checks will allow, since a rejected draft is paid for.

import { applyFixes } from "../cases/fixes.ts";
import { fenced } from "./case-text.ts";
import type { StudentContext } from "./checks/student-checks.ts";
import { type DialogueState, openSteps } from "./dialogue-state.ts";
import { reachedBugs } from "./reach.ts";
import { advances } from "./states.ts";

/** What `{{experiments}}` adds to the end of a paragraph. */
export const EXPERIMENTS = {
  student: `

# Trying things

In any state you may try something out, and when the tutor asks you to, you usually do. Otherwise \`run\` is null.

- To try Python, put it in \`run\`, as you would type it at the prompt. It may call your functions, but can't see the variables inside them.
- To see those, send your program as \`code\` with \`print\` lines added and nothing else changed. That counts as no change, so every turn allows it. A copy is run, on \`run\` if you give one, and else on a failing test, and your program stays without the prints.

The real output appears under your message, after you have written it. So never say what it printed. Say what you expect or think, as your state requires ("should be 3 I think").`,
  tutor: `

The student can run an expression, call their function on a new input, or add a \`print\`. Its real output then appears under their message, and you both see it. Asking for such an experiment ("Try printing \`total\` inside the loop. Which values do you expect?") is a good way to help one who is stuck or sure of something false, as long as what they are to try is not the fix.`,
};

export const NO_EXPERIMENTS = {
  student: " Nothing else can be run: `run` is always null.",
  tutor: " Only the tests are run, so ask for no experiment.",
};

const WRONG_EDIT =
  "one small edit that a beginner would believe in, at or near the line in hand, which mends no bug, not even in " +
  "part, and undoes no repair";

function rightChange(dialogue: DialogueState, reached: number[] | "all"): string {
  const ids = reached === "all" ? dialogue.kase.evidence.bugs.map(({ id }) => id) : reached;
  const what = reached === "all" ? "what is still wrong" : `bug ${reached.join(" and ")}, and no other`;
  if (openSteps(dialogue)[0]?.kind !== "repair") {
    return `Change your program only if your answer makes the change obvious to you. Then mend ${what}, and undo any wrong attempt.`;
  }
  // Merged into a line that the student has since changed, a fix may work and still read as nonsense.
  const { rewrite, bugs } = dialogue.kase.evidence;
  const untouched = bugs.every(({ id, before }) => !ids.includes(id) || `\n${dialogue.code}`.includes(`\n${before}`));
  const mended = rewrite || !untouched ? null : applyFixes(dialogue.kase, dialogue.code, ids);
  const example = mended === null ? "" : ` One way, though any that works will do:\n${fenced(mended)}`;
  return `Answer the tutor, and send your program with the change made. Mend ${what}, and undo any wrong attempt.${example}`;
}

export function codeRule({ dialogue, state }: StudentContext): string {
  if (dialogue.assessment.execution.passed) return "Your program already passes. Don't change it.";
  if (state === "incorrect") {
    return openSteps(dialogue)[0]?.kind !== "repair"
      ? `Leave your program as it is, unless the tutor has asked for a change or no wrong answer would be believable. Then send it with ${WRONG_EDIT}.`
      : `Try a fix that is wrong: send your program with ${WRONG_EDIT}. Take back any earlier wrong attempt, and don't repeat one.`;
  }
  if (!advances(state)) return "Don't change your program.";
  const reached = reachedBugs(dialogue);
  return reached === "all" || reached.length > 0
    ? rightChange(dialogue, reached)
    : "It is too early for a repair. Don't change your program.";
}
