// What the checks on a turn are given. The graph and `verify` both build it here, so that they can't disagree.

import { modeOf } from "../engine/checks.ts";
import { canReject, type VerifierSettings } from "../engine/verifier.ts";
import { experimentsShowSomething, type StudentContext } from "./checks/student-checks.ts";
import type { TutorContext } from "./checks/tutor-checks.ts";
import { studentVerifierBinding, tutorVerifierBinding } from "./verifiers.ts";

type Given<Context> = Omit<Context, "verifierDecides" | "experiments">;

const hasExperiments = ({ modes }: VerifierSettings): boolean => modeOf(modes, experimentsShowSomething.name) !== "off";

export function studentContext(given: Given<StudentContext>, settings: VerifierSettings): StudentContext {
  return {
    ...given,
    experiments: hasExperiments(settings),
    verifierDecides: canReject(studentVerifierBinding, settings),
  };
}

export function tutorContext(given: Given<TutorContext>, settings: VerifierSettings): TutorContext {
  return {
    ...given,
    experiments: hasExperiments(settings),
    verifierDecides: canReject(tutorVerifierBinding, settings),
  };
}
