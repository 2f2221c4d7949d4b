import type { AdmittedCase } from "../../cases/case.ts";
import { findLeaks } from "../../cases/leak.ts";
import type { Check } from "../../engine/checks.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { Plan, Profile } from "../dialogue.ts";
import type { Range } from "../settings.ts";
import { citesHiddenSources } from "./hidden-sources.ts";

export interface ProfileContext {
  kase: AdmittedCase;
  /** How many misconceptions, or steps, are allowed. */
  range: Range;
}

export interface PlanContext extends ProfileContext {
  sandbox: Sandbox;
}

function outOfRange(count: number, { min, max }: Range, what: string): string[] {
  return count >= min && count <= max ? [] : [`Write ${min} to ${max} ${what}, not ${count}.`];
}

export const planShape: Check<Plan, ProfileContext> = {
  name: "plan_shape",
  version: 1,
  run: ({ summary, steps }, { range }) => [
    ...outOfRange(steps.length, range, "steps"),
    ...(summary.trim() === "" ? ["The summary is empty."] : []),
    ...steps.filter(({ objective }) => objective.trim() === "").map(({ id }) => `Step ${id} has no objective.`),
    ...(steps[0]?.kind === "repair" ? ["The first step must be conceptual: understanding comes before a repair."] : []),
    ...(steps.some(({ kind }) => kind === "repair") ? [] : ["The plan has no repair step."]),
  ],
};

const planCoversBugs: Check<Plan, PlanContext> = {
  name: "plan_covers_bugs",
  version: 1,
  run({ steps }, { kase: { evidence } }) {
    const repairs = steps.filter(({ kind }) => kind === "repair");
    const known = evidence.bugs.map(({ id }) => id);
    const invented = steps.flatMap((step) =>
      step.bugs
        .filter((id) => !known.includes(id))
        .map((id) => `Step ${step.id} lists bug ${id}, but there is no such bug.`),
    );
    if (evidence.rewrite) {
      return [...invented, ...(repairs.length > 1 ? ["A program that has to be rewritten gets one repair step."] : [])];
    }
    const miscovered = evidence.bugs.flatMap(({ id, line }) => {
      const count = repairs.filter(({ bugs }) => bugs.includes(id)).length;
      return count === 1
        ? []
        : [`Bug ${id}, at line ${line}, is listed in ${count} repair steps. List it in exactly one.`];
    });
    const idle = repairs.filter(({ bugs }) => bugs.length === 0).map(({ id }) => `Repair step ${id} lists no bug.`);
    return [...invented, ...miscovered, ...idle];
  },
};

function proseOf({ summary, steps }: Plan): string {
  return [summary, ...steps.map(({ objective }) => objective)].join("\n");
}

export const planKeepsFixBack: Check<Plan, PlanContext> = {
  name: "plan_keeps_fix_back",
  version: 2,
  async run(plan, { kase, sandbox }) {
    const leaks = await findLeaks(kase, { reply: proseOf(plan), code: kase.buggy_code, studentText: "" }, sandbox);
    return leaks.map(
      ({ fragment }) => `\`${fragment}\` is the edit itself. Say what the student should come to see or do.`,
    );
  },
};

const planCitesNothingHidden: Check<Plan, PlanContext> = {
  name: "plan_cites_nothing_hidden",
  version: 1,
  run: (plan, { kase }) => citesHiddenSources(proseOf(plan), `${kase.problem}\n${kase.buggy_code}`),
};

export const PLAN_CHECKS = [planShape, planCoversBugs, planKeepsFixBack, planCitesNothingHidden];

const profileShape: Check<Profile, ProfileContext> = {
  name: "profile_shape",
  version: 1,
  run: ({ background, misconceptions }, { range }) => [
    ...outOfRange(misconceptions.length, range, "misconceptions"),
    ...([background, ...misconceptions].some((text) => text.trim() === "") ? ["Leave no field empty."] : []),
  ],
};

export const PROFILE_CHECKS = [profileShape];
