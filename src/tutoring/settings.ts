import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Learner, Transitions } from "./learner.ts";
import { DrawnState, drawnStates, isBuiltIn, type Mix, type OwnStates, statesWith } from "./states.ts";

export const PAPER_VARIANTS = {
  receptive: { correct: 0.4, comprehension: 0.1, incorrect: 0.2, question: 0.1, confusion: 0.1, irrelevant: 0.1 },
  uncertain: { correct: 0.3, comprehension: 0.1, incorrect: 0.15, question: 0.25, confusion: 0.15, irrelevant: 0.05 },
  persistent: {
    correct: 0.25,
    comprehension: 0.05,
    incorrect: 0.35,
    question: 0.15,
    confusion: 0.15,
    irrelevant: 0.05,
  },
} as const satisfies Record<string, Mix>;

/** A step to understand, and one to repair. The paper asks for a third, and so did the first release. */
const LEAST_STEPS = 2;
export const PAPER_LEAST_STEPS = 3;

export function formerPlanSteps({ min, max }: Range): Range {
  return { min: min === LEAST_STEPS ? PAPER_LEAST_STEPS : min, max };
}

export const MOST_ROUNDS = 200;

const share = z.number().min(0).max(1).default(0);
const shares = Object.fromEntries(DrawnState.options.map((state) => [state, share])) as Record<
  DrawnState,
  typeof share
>;

const Shares = z
  .object(shares)
  .catchall(z.number().min(0).max(1))
  .refine(
    (mix) => Math.abs(Object.values(mix).reduce((sum, value) => sum + value) - 1) < 0.005,
    "the shares must add up to 1",
  );

export const MixSettings = Shares.refine(
  (mix) => mix.correct + mix.comprehension > 0,
  "no dialogue can end unless correct or comprehension has a share",
);

const BUILT_IN_MAX_STALL = 3;

function range(
  min: number,
  max: number,
  least: number,
): z.ZodPrefault<z.ZodType<Range, Partial<Record<keyof Range, number | undefined>>>> {
  return z
    .strictObject({ min: z.int().min(least).default(min), max: z.int().min(least).default(max) })
    .refine((bounds) => bounds.min <= bounds.max, "min must not be above max")
    .prefault({});
}

export interface Range {
  min: number;
  max: number;
}

const weight = (value: number): z.ZodDefault<z.ZodNumber> => z.number().min(0).default(value);

export const StateName = z
  .string()
  .regex(/^\p{L}[\p{L}\p{N}_-]*$/u, "a state's name starts with a letter, and has letters, digits, _ and - only")
  .refine((name) => !isBuiltIn(name) && !(name in Object.prototype), "this name is taken, so give the state another");
const sentence = z.string().trim().min(1);

export const TutoringSettings = z
  .strictObject({
    states: z
      .record(StateName, z.strictObject({ description: sentence, tutor_action: sentence }))
      .default({})
      .describe(
        "Learner states beside the built-in ones: how each shows, and what the tutor does. They never advance.",
      ),
    variants: z
      .record(
        z.string().regex(/^[\p{L}\p{N}_.-]+$/u, "a variant's name has letters, digits, _ . and - only"),
        MixSettings,
      )
      .refine((variants) => Object.keys(variants).length > 0, "name at least one variant")
      .default(PAPER_VARIANTS)
      .describe("Learner variant to the share of each state. Every case gets one dialogue for each variant."),
    draw: z
      .record(z.string(), MixSettings)
      .default({})
      .describe(
        "Variant to the probabilities that its states are drawn from, where they aren't its shares. `mix --calibrate` finds them.",
      ),
    transitions: z
      .record(z.string(), z.record(z.string(), Shares))
      .default({})
      .describe("Variant to a state, to the shares that hold after it. After any other state, the variant's hold."),
    max_stall: z
      .int()
      .min(1)
      .max(MOST_ROUNDS)
      .nullable()
      .optional()
      .describe(
        `The most turns in a row that don't advance, or null for no limit. It is ${BUILT_IN_MAX_STALL} unless the config has its own variants or draw.`,
      ),
    recover: z
      .boolean()
      .default(true)
      .describe(
        "Draws again where a dialogue couldn't finish, and keeps the turns before one that fails. The paper preset does neither.",
      ),
    max_rounds: z
      .int()
      .min(2)
      .max(MOST_ROUNDS)
      .default(14)
      .describe("A dialogue that needs more rounds is regenerated."),
    regenerations: z.int().min(0).max(20).default(3).describe("Further attempts at a plan, profile, turn or dialogue."),
    language: z
      .string()
      .trim()
      .min(1)
      .max(80)
      .optional()
      .describe("The language of plans and dialogues: a name, or a tag such as es or pt-BR."),
    style: z.string().trim().min(1).optional().describe("A house style for the tutor's replies, in your own words."),
    plan_steps: range(LEAST_STEPS, 8, LEAST_STEPS).describe("How many steps a plan has."),
    misconceptions: range(1, 5, 1).describe("How many misconceptions a profile has."),
    planning_repeats: z.int().min(0).max(20).default(2).describe("Copies of each planning record."),
    weights: z
      .strictObject({ state: weight(2), decisions: weight(2), reply: weight(1), summary: weight(1), steps: weight(1) })
      .prefault({})
      .describe("The loss weight of each field of a completion. The JSON around them weighs 1."),
  })
  .superRefine(({ states, variants, draw, transitions }, context) => {
    const refuse = (path: string[], message: string): void => context.addIssue({ code: "custom", path, message });
    function checkStates(path: string[], keyed: object, known: readonly string[]): void {
      for (const name of Object.keys(keyed).filter((key) => !known.includes(key))) {
        refuse([...path, name], `"${name}" is not a state here. Use ${known.join(", ")}, or add it to tutoring.states`);
      }
    }
    for (const [key, byVariant] of Object.entries({ draw, transitions })) {
      if (Object.keys(byVariant).every((name) => Object.hasOwn(variants, name))) continue;
      refuse([key], "it names a variant that is not under variants");
    }
    for (const [key, mixes] of Object.entries({ variants, draw })) {
      for (const [name, mix] of Object.entries(mixes)) checkStates([key, name], mix, drawnStates(states));
    }
    for (const [name, rows] of Object.entries(transitions)) {
      checkStates(["transitions", name], rows, statesWith(Object.keys(states)));
      for (const [last, mix] of Object.entries(rows))
        checkStates(["transitions", name, last], mix, drawnStates(states));
    }
  });
export type TutoringSettings = z.infer<typeof TutoringSettings>;

export type LearnerSettings = Pick<TutoringSettings, "variants" | "draw" | "transitions" | "max_stall">;

export function drawnMix({ variants, draw }: Pick<TutoringSettings, "variants" | "draw">, variant: string): Mix {
  return (Object.hasOwn(draw, variant) ? draw : variants)[variant] as Mix;
}

/** A learner that someone has designed or calibrated is drawn as it stands, unless they ask for a limit. */
export function stallLimit({ variants, draw, max_stall }: LearnerSettings): number | null {
  if (max_stall !== undefined) return max_stall;
  return isDeepStrictEqual(variants, PAPER_VARIANTS) && Object.keys(draw).length === 0 ? BUILT_IN_MAX_STALL : null;
}

export function learnerOf(settings: LearnerSettings, variant: string): Learner {
  const transitions = (Object.hasOwn(settings.transitions, variant) && settings.transitions[variant]) || {};
  return { mix: drawnMix(settings, variant), transitions, maxStall: stallLimit(settings) };
}

/** The parts of a task's input that only a designed learner has. Others leave them out, and so stay as they were stored. */
export function designOf(
  settings: TutoringSettings,
  variant: string,
): { states?: OwnStates; transitions?: Transitions } {
  const { states } = settings;
  const { transitions } = learnerOf(settings, variant);
  return {
    ...(Object.keys(states).length > 0 && { states }),
    ...(Object.keys(transitions).length > 0 && { transitions }),
  };
}
