import { expect, test } from "vitest";
import { pick } from "../../src/core/random.ts";
import { createRepetitionMeter } from "../../src/corpus/report/repetition.ts";

function measure(replies: string[]) {
  const meter = createRepetitionMeter();
  for (const reply of replies) meter.add(reply);
  return meter.measure();
}

test("replies repeat whatever their case and punctuation", () => {
  expect(measure(["What does line 3 do?", "what does LINE 3 do", "What does line 3 print?", "Why?"])).toEqual({
    replies: 4,
    repeated_replies: 0.25,
    repeated_phrases: 0.5,
    opening: { text: "what does line", share: 0.75 },
  });
});

test("no replies give zeros", () => {
  expect(measure([])).toEqual({
    replies: 0,
    repeated_replies: 0,
    repeated_phrases: 0,
    opening: { text: "", share: 0 },
  });
});

test("the bounded counts are close to exact ones when there are more openings than fit", () => {
  const words = Array.from({ length: 28 }, (_, index) => `w${index}`);
  const replies = Array.from({ length: 12_000 }, (_, index) =>
    index % 10 === 0 ? "let us look again" : [0, 1, 2, 3].map((place) => pick(words, [index, place])).join(" "),
  );
  const { repeated_replies, repeated_phrases, opening } = measure(replies);
  const exact = 1 - new Set(replies).size / replies.length;
  expect(Math.abs(repeated_replies - exact)).toBeLessThan(0.002);
  expect(repeated_phrases).toBe(repeated_replies);
  expect(opening).toEqual({ text: "let us look", share: 0.1 });
});
