import { z } from "zod";
import { STATES } from "../../agents/learner-states.ts";
import { compareText } from "../core/hash.ts";

/** One of the built-in states, or one of the config's own. */
export const State = z.string();
export type State = string;

/** The first turn is always `start`. Every later state is drawn. */
export const DrawnState = z.enum(STATES).exclude(["start"]);
export type DrawnState = z.infer<typeof DrawnState>;

/** A share for each built-in state, and for those of the config's own that it has. */
export type Mix = Record<DrawnState, number> & Record<State, number>;

/** The states that a config adds. None of them advances. */
export type OwnStates = Readonly<Record<State, { description: string; tutor_action: string }>>;

/** Only these two states can demonstrate a step or repair a bug. */
export function advances(state: State): boolean {
  return state === "correct" || state === "comprehension";
}

export function isBuiltIn(state: State): state is (typeof STATES)[number] {
  return STATES.some((name) => name === state);
}

/** The built-in states, and then any others among these. The order in which a config lists them changes nothing. */
export function statesWith(others: Iterable<State>): State[] {
  return [...STATES, ...[...new Set(others)].filter((state) => !isBuiltIn(state)).sort(compareText)];
}

/** The states that can be drawn: the built-in ones, and the keys of these. */
export function drawnStates(...keyed: readonly object[]): State[] {
  return statesWith(keyed.flatMap(Object.keys)).slice(1);
}

export function shareOf(mix: Mix, state: State): number {
  return mix[state] ?? 0;
}

export function mixOf<Name extends State = DrawnState>(share: (state: Name) => number, states?: readonly Name[]): Mix {
  return Object.fromEntries((states ?? DrawnState.options).map((state) => [state, share(state as Name)])) as Mix;
}

/** A tutor's answer, whose `state` may be one of the config's own too. */
export function answerWith<Answer>(answer: z.ZodType<Answer>, own: OwnStates): z.ZodType<Answer> {
  const names = Object.keys(own);
  if (names.length === 0) return answer;
  return (answer as unknown as z.ZodObject).extend({ state: z.enum(statesWith(names)) }) as z.ZodType as typeof answer;
}

/** What `{{states}}` adds to the end of a paragraph. It is empty for a learner who has only the built-in states. */
export function ownStatesText(own: OwnStates, reader: "student" | "tutor"): string {
  const lines = Object.entries(own)
    .sort(([a], [b]) => compareText(a, b))
    .map(([name, { description, tutor_action }]) => {
      return `- \`${name}\`: ${description}${reader === "tutor" ? ` What the tutor does: ${tutor_action}` : ""}`;
    });
  if (lines.length === 0) return "";
  return `\n\nThis learner has further states. A turn in one of them makes no progress.\n\n${lines.join("\n")}`;
}
