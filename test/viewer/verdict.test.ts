import { expect, test } from "vitest";
import { headline, verdictOn } from "../../src/commands/view/page/verdict.ts";

const tutor = (label, failed = 0) => ({ label, dialogues: 40, endings: { tutor: failed } });

/** Each difference is a minus b, and is significant. */
const pair = (a, b, differences = {}) => ({
  ...{ a, b, dimensions: [] },
  outcomes: Object.entries(differences).map(([measure, value]) => ({
    measure,
    difference: { value },
    significant: true,
  })),
});

test.each([
  [{ rounds: -2, disclosure_by_judge: -0.1 }, 0, "old beats new in rounds and disclosure by judge."],
  [{ repair_success: -0.2 }, 0, "new beats old in repair success."],
  [{ repair_success: 0.2, rounds: 1 }, 0, "old is better in repair success, and new in rounds."],
  [{}, 0, "old and new don't differ significantly over 40 students."],
  [{ rounds: 3 }, 1, "new beats old in rounds."],
  [{ rounds: 3 }, 4, "old beats new, which failed in 4 of 40 dialogues, against none."],
])("differences of %o, with %i failures, are put in words", (differences, failed, sentence) => {
  expect(verdictOn(pair("old", "new", differences), [tutor("old"), tutor("new", failed)]).sentence).toBe(sentence);
});

test("the best tutor beats every other", () => {
  const tutors = ["a", "b", "c"].map((label) => tutor(label));
  const wins = [pair("a", "b", { rounds: 1 }), pair("a", "c")];
  expect(headline({ tutors, comparisons: [...wins, pair("b", "c")] })).toBe("No tutor beats all the others");
  expect(headline({ tutors, comparisons: [...wins, pair("b", "c", { rounds: -1 })] })).toBe("b is the best tutor");
});
