import type { Comparison, Contrast, EvaluationReport, TutorReport } from "../../../evaluation/report.ts";
import { counted } from "./format.ts";

/** A tutor that fails in this many more of its dialogues loses, whatever it scored in the rest. */
const FAILURE_GAP = 0.1;
const LOWER_IS_BETTER = ["rounds", "disclosure_by_execution", "disclosure_by_judge"];

interface Verdict {
  winner: string | null;
  sentence: string;
}

const listed = (names: readonly string[]): string => new Intl.ListFormat("en").format(names);

/** The tutor that a measure favours, significantly or not. */
export function leaderIn({ measure, difference }: Contrast, { a, b }: Comparison): string | null {
  if (Math.abs(difference.value) < 1e-9) return null;
  return difference.value < 0 === LOWER_IS_BETTER.includes(measure) ? a : b;
}

export function verdictOn(comparison: Comparison, tutors: readonly TutorReport[]): Verdict {
  const { a, b, outcomes, dimensions } = comparison;
  const [sound, failing] = tutors
    .filter(({ label }) => label === a || label === b)
    .sort((one, other) => one.endings.tutor - other.endings.tutor) as [TutorReport, TutorReport];
  const gap = failing.endings.tutor - sound.endings.tutor;
  if (gap > 0 && gap / failing.dialogues >= FAILURE_GAP) {
    const counts = `${failing.endings.tutor} of ${counted(failing.dialogues, "dialogue")}, against ${sound.endings.tutor || "none"}`;
    return { winner: sound.label, sentence: `${sound.label} beats ${failing.label}, which failed in ${counts}.` };
  }
  const significant = [...outcomes, ...dimensions].filter((contrast) => contrast.significant);
  const [ofA, ofB] = [a, b].map((tutor) =>
    listed(
      significant
        .filter((one) => leaderIn(one, comparison) === tutor)
        .map(({ measure }) => measure.replaceAll("_", " ")),
    ),
  );
  if (ofA && ofB) return { winner: null, sentence: `${a} is better in ${ofA}, and ${b} in ${ofB}.` };
  if (ofA) return { winner: a, sentence: `${a} beats ${b} in ${ofA}.` };
  if (ofB) return { winner: b, sentence: `${b} beats ${a} in ${ofB}.` };
  const students = counted(sound.dialogues, "student");
  return { winner: null, sentence: `${a} and ${b} don't differ significantly over ${students}.` };
}

/** A winner beats every other tutor. */
export function headline({ comparisons, tutors }: EvaluationReport): string {
  const winners = comparisons.map((comparison) => verdictOn(comparison, tutors).winner);
  const best = tutors.find(({ label }) => winners.filter((winner) => winner === label).length === tutors.length - 1);
  return best
    ? `${best.label} is the ${tutors.length === 2 ? "better" : "best"} tutor`
    : "No tutor beats all the others";
}
