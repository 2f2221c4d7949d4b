import { tokenDistance } from "../python/distance.ts";
import type { AdmittedCase, Assessment } from "./case.ts";
import { applyFixes } from "./fixes.ts";

interface Version {
  code: string;
  assessment: Assessment;
}

const doesNotParse = ({ assessment }: Version): boolean => assessment.execution.results[0]?.verdict === "syntax";

/**
 * Whether a change makes part of the open bugs' fixes, and nothing else: one of three places, or the right name in a
 * line that needs more. No test need show it, so it is known by lying on a shortest way to the fixed program.
 */
export function isPartialFix(kase: AdmittedCase, before: Version, after: Version): boolean {
  if (doesNotParse(after) && !doesNotParse(before)) return false;
  const open = kase.evidence.bugs.filter((_, index) => before.assessment.bugs[index] !== "repaired");
  const fixed = applyFixes(
    kase,
    before.code,
    open.map(({ id }) => id),
  );
  if (fixed === null) return false;
  const made = tokenDistance(before.code, after.code);
  return made > 0 && made + tokenDistance(after.code, fixed) === tokenDistance(before.code, fixed);
}
