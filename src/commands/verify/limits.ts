// What a verification that finds nothing still doesn't show.

import type { VerifyReport } from "./report.ts";

const OF_DIALOGUES = [
  "Whether what a student or tutor says in words is true, or gives a fix away where no code does.",
  "Whether a case's statement describes its tests, and whether those tests are enough.",
];

const OF_ANSWERS = [
  "Whether a premise's or a question's English matches its formula.",
  "Whether an explanation's prose is true, or a formula is the right law for its question.",
];

const OF_ANY = [
  "Who wrote the rows, whether their sources and licences are as stated, and the card's prose.",
  "Whether rows were changed together with their manifest and report. Compare a hash of the folder for that.",
];

export function uncheckable({ dialogues, answers }: VerifyReport["checked"]): string[] {
  return [...(dialogues > 0 ? OF_DIALOGUES : []), ...(answers > 0 ? OF_ANSWERS : []), ...OF_ANY];
}
