// What the checks on a turn are given. The graph and `verify` both build it here, so that they can't disagree.

import { canReject, type VerifierSettings } from "../engine/verifier.ts";
import type { StudentContext } from "./checks/student-checks.ts";
import type { TutorContext } from "./checks/tutor-checks.ts";
import { studentVerifierBinding, tutorVerifierBinding } from "./verifiers.ts";

type Given<Context> = Omit<Context, "verifierDecides">;

export function studentContext(given: Given<StudentContext>, settings: VerifierSettings): StudentContext {
  return { ...given, verifierDecides: canReject(studentVerifierBinding, settings) };
}

export function tutorContext(given: Given<TutorContext>, settings: VerifierSettings): TutorContext {
  return { ...given, verifierDecides: canReject(tutorVerifierBinding, settings) };
}
