import type { Bug } from "../../cases/case.ts";
import { describeResult } from "../../cases/describe.ts";
import { pick, type RandomKey } from "../../core/random.ts";
import type { Test, TestResult } from "../../sandbox/sandbox.ts";
import type { PlanContext, ProfileContext } from "../checks/plan-checks.ts";
import type { Profile, Step } from "../dialogue.ts";
import { openingState } from "../dialogue-state.ts";
import { type Focus, focusOf } from "./focus.ts";
import { LESSONS } from "./lessons.ts";
import { kindOf, type MistakeKind } from "./mistakes.ts";
import { observationOf } from "./observation.ts";
import { capital, listed } from "./phrases.ts";

type DraftStep = Omit<Step, "id">;

/** Cuts the ids into at most `most` runs of nearly equal length. */
function inRuns(ids: number[], most: number): number[][] {
  const count = Math.max(1, Math.min(most, ids.length));
  const edge = (index: number): number => Math.ceil((index * ids.length) / count);
  return Array.from({ length: count }, (_, index) => ids.slice(edge(index), edge(index + 1)));
}

/** A bug that stops the program hides those that only spoil its result, so it is taken first. */
function loudness({ result: { verdict } }: Bug): number {
  return verdict === "syntax" ? 2 : verdict === "wrong" ? 0 : 1;
}

function stepsFor(bugs: number[], { kind, lesson, at, quoted, test }: Focus): DraftStep[] {
  const others = bugs.length > 1 ? ", along with the faults next to it," : "";
  const repair = {
    syntax: `Correct ${at}${others} so that Python can read it.`,
    rewrite: "Rework the program so that it follows the steps taken by hand, and passes every test.",
  }[kind as string];
  return [
    {
      kind: "conceptual",
      objective: `Work out ${lesson.aim.replace(at, () => quoted)}${kind === "syntax" ? "" : `, with ${test} in mind`}.`,
      bugs,
    },
    {
      kind: "repair",
      objective: repair ?? `Change the program at ${at}${others} so that it does there what the task needs.`,
      bugs,
    },
  ];
}

/** Mistakes that are plain once their line has been read. */
const PLAIN_SLIPS: readonly MistakeKind[] = ["syntax", "printing", "discarded"];

/** There is nothing to trace where the error message names the slip. */
function needsTracing({ kind, bug }: Focus): boolean {
  return !PLAIN_SLIPS.includes(kind) && !/^(Name|Attribute)Error/.test(bug?.result.message ?? "");
}

/** For each bug, a step to understand it and one to repair it. A lone bug that isn't plain is observed first. */
export async function offlinePlan({
  kase,
  range,
  sandbox,
}: PlanContext): Promise<{ summary: string; steps: DraftStep[] }> {
  const dialogue = openingState(kase, { summary: "", steps: [] });
  const runs = inRuns(
    kase.evidence.bugs.toSorted((a, b) => loudness(b) - loudness(a)).map(({ id }) => id),
    Math.floor(range.max / 2),
  );
  const foci = await Promise.all(
    runs.map((bugs) => focusOf(dialogue, { id: 0, kind: "repair", objective: "", bugs }, sandbox)),
  );
  const steps = foci.flatMap((focus, index) => stepsFor(runs[index] as number[], focus));
  const first = foci[0] as Focus;
  if (steps.length < range.min || (foci.length === 1 && steps.length < range.max && needsTracing(first))) {
    const { objective } = await observationOf(first, sandbox);
    steps.unshift({ kind: "conceptual", objective, bugs: runs[0] as number[] });
  }
  for (let extra = 0; steps.length < range.min; extra++) {
    const index = extra % kase.tests.length;
    steps.push({
      kind: "conceptual",
      objective: `Explain why the repaired program passes test ${index + 1}.`,
      bugs: [],
    });
  }
  const route = kase.evidence.rewrite
    ? `The student compares the steps up to ${first.at} with solving the task by hand, then reworks the program.`
    : `The student looks into ${listed([...new Set(foci.map(({ at }) => at))])}, works out what goes wrong, and mends it.`;
  return { summary: `${capital(first.outcome)}. ${route}`, steps };
}

const BACKGROUNDS = [
  "Is a few weeks into a first Python course, and writes short, tentative messages.",
  "Has learned Python from videos, and tends to change things and rerun rather than trace them.",
  "Is comfortable with variables and printing, and less so with following a program line by line.",
];

const GENERAL_BELIEFS = [
  "a program that runs without an error is right",
  "one passing test shows that the logic is sound",
  "rerunning a program can change its result",
  "a failing test is as likely to be wrong as the program",
  "tracing by hand tells nothing that running doesn't",
];

export function offlineProfile({ kase, range }: ProfileContext, key: RandomKey): Profile {
  const { bugs, failure } = kase.evidence;
  const failing = failure.results.findIndex(({ verdict }) => verdict !== "pass");
  const seen = describeResult(kase.tests[failing] as Test, failure.results[failing] as TestResult);
  const own = bugs.map((bug) => `About line ${Math.max(1, bug.line)}, believes that ${LESSONS[kindOf(bug)].belief}.`);
  const beliefs = own.length > 0 ? own : [`Believes that ${LESSONS.rewrite.belief}.`];
  const general = GENERAL_BELIEFS.slice(0, Math.max(0, range.min - beliefs.length)).map(
    (belief) => `Believes that ${belief}.`,
  );
  return {
    background: `${pick(BACKGROUNDS, key)} Has seen that ${seen}.`,
    misconceptions: [...beliefs, ...general].slice(0, range.max),
  };
}
