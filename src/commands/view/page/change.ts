import type { AnswerVersion, ChangeDetail, DialogueVersion } from "../changes.ts";
import { conversation } from "./conversation.ts";
import { type Child, el } from "./element.ts";
import { folded, hint, panel, prose, tag } from "./parts.ts";
import { casePanel } from "./program.ts";

const TONES = { added: "good", removed: "bad", changed: "accent", moved: "warn" } as const;
const SIDES = ["Before", "After"];

/** One row of the comparison. On a narrow page its halves stand one above the other, so each carries its name. */
function abreast(halves: readonly Child[]): HTMLElement {
  const cells = halves.map((half, side) =>
    el("div", "stack", el("h3", "hint", SIDES[side]), half ?? hint("There is none.")),
  );
  return el("div", "versions", cells);
}

function planOf({ plan, profile }: DialogueVersion): Node {
  const steps = plan.steps.map(({ objective }) => el("li", "", prose(objective)));
  const student = folded("The student's profile", () => [profile.background, ...profile.misconceptions].map(prose));
  return panel("The plan", prose(plan.summary), el("ol", "", steps), student);
}

function dialoguesAbreast({ dialogues, sameRounds }: ChangeDetail, parts: readonly string[]): Child {
  const [before, after] = dialogues;
  const talks = dialogues.map((row) => (row ? [...conversation(row.turns, row.kase, row.plan).children] : []));
  const [old = [], now = []] = talks;
  const alone = (round: Element | undefined): Child => round && el("ol", "conversation", round);
  const only = before && after ? null : (before ?? after);
  if (only) return [casePanel(only.kase), planOf(only), el("ol", "conversation", old, now)];
  if (!before || !after) return null;
  const rounds = Array.from({ length: Math.max(old.length, now.length) }, (_, index) =>
    sameRounds[index]
      ? folded(`Round ${index + 1} is the same`, () => alone(now[index]))
      : abreast([alone(old[index]), alone(now[index])]),
  );
  return [
    parts.includes("input")
      ? abreast([casePanel(before.kase), casePanel(after.kase)])
      : folded("The case is the same", () => casePanel(after.kase)),
    parts.includes("plan") || parts.includes("profile")
      ? abreast([planOf(before), planOf(after)])
      : folded("The plan and the profile are the same", () => planOf(after)),
    rounds,
  ];
}

function answerOf({ problem, answer, unit, explanation, trace, verification }: AnswerVersion): Node {
  return panel(
    `${answer} ${unit}`,
    tag(verification.level),
    problem && [...problem.premises, problem.question, ...problem.options].map((text) => hint(text)),
    prose(explanation),
    trace.map((step) => prose(step)),
  );
}

/** An item beside its old self, round by round, with what is the same folded away. */
export function changePage(detail: ChangeDetail): Child {
  const { id, changes, answers } = detail;
  const parts = changes.flatMap((entry) => entry.parts);
  const tags = changes.map(({ change }) => tag(change, TONES[change]));
  const why = changes.flatMap((entry) => entry.why).map((sentence) => el("li", "", prose(sentence)));
  return [
    el("header", "title", el("h1", "", id), tags),
    panel("Why", el("ul", "", why), parts.length > 0 && hint(`What differs: ${parts.join(", ")}`)),
    answers.some(Boolean) ? abreast(answers.map((row) => row && answerOf(row))) : dialoguesAbreast(detail, parts),
  ];
}
