import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { replyOf } from "../../src/models/output.ts";
import type { StoredCall } from "../../src/store/store.ts";
import { Greeting, HELLO } from "./rig.ts";

const read = (text: string, finish = "stop") => replyOf({ text, finish } as StoredCall, Greeting);
const hello = JSON.stringify(HELLO.value);

test.each([
  `\`\`\`json\n${hello}\n\`\`\``,
  `Sure {here} it is:\n${hello}\nAnything else?`,
  `<think>Perhaps {"text": "a draft"}, or {"</think>\n${hello}`,
  `The tag was opened in the prompt. {"text": "a draft"}</think>${hello}`,
  `${hello} where the schema was {"type": "object"}`,
  `\ufeff${hello}`,
])("the answer is found in %j", (text) => expect(read(text)).toEqual(HELLO));

test("any text inside a fenced answer stays text", () => {
  const piece = fc.constantFrom(
    "</think>",
    "<think>",
    "```",
    "{",
    "}",
    '"',
    "\\",
    "\n",
    "$&",
    "<|endoftext|>",
    "😀",
    "a",
  );
  fc.assert(
    fc.property(fc.array(piece), fc.constantFrom("", "<think>Hm.</think>"), (pieces, thought) => {
      const value = { text: pieces.join("") };
      expect(read(`${thought}\`\`\`json\n${JSON.stringify(value)}\n\`\`\``)).toEqual({ ok: true, value });
    }),
    { seed: 1 },
  );
});

test.each(["", "Hello!", '{"text": "hel', `<think>${hello}`, `{"outer": ${hello}`, "null"])(
  "%j doesn't parse, and its raw text is kept",
  (raw) => expect(read(raw)).toMatchObject({ ok: false, failure: "unparsed", raw }),
);

test("a wrong shape is named in the reason", () => {
  expect(read('{"text": 3}')).toMatchObject({ reason: expect.stringMatching(/text: .*expected string/) });
});

test("a truncated answer is never parsed, even when it would parse", () => {
  expect(read(hello, "length")).toMatchObject({ ok: false, failure: "truncated", raw: hello });
});

test("half of a surrogate pair is replaced, and a whole one kept", () => {
  expect(read('{"text": "\\ud83d \\ud83d\\ude00"}')).toEqual({ ok: true, value: { text: "\ufffd 😀" } });
});

const textIn = (written: string) =>
  replyOf(
    { text: `{"text": "${written}"}`, finish: "stop" } as Parameters<typeof replyOf>[0],
    z.object({ text: z.string() }),
  );

test.each([
  String.raw`v = \frac{d}{t} \times 2 \cdot \beta`,
  String.raw`\rho g h \to \tan\theta, \text{ in Pa} \right)`,
  String.raw`$E = h\nu$ and \(a \ne b\), so \nabla f \neq 0`,
  String.raw`P \rightarrow \neg Q, \forall x \underline{y}`,
  String.raw`re.findall(r'\bcat\b \d+', s)`,
  "two lines\nand a\ttab",
])("%j, written unescaped in a JSON string, is read as written", (text) => {
  expect(textIn(text)).toEqual({ ok: true, value: { text } });
});

test.each([
  "def f(u, e):\n\top = 1\n\tan = 2\n\ttext = 3\nu = 4\ne = 5\neq = f(\nu, 1)\neg = [\nu]\r\nreturn u",
  "where\nu is the speed, and\ne is the charge.\nIt costs $5.\nother\ttotal",
  String.raw`\frac{1}{2} \times "3" \\ \nu`,
])("%j, escaped as JSON asks, is unchanged", (text) => {
  expect(textIn(JSON.stringify(text).slice(1, -1))).toEqual({ ok: true, value: { text } });
});

test("a form feed that a decoder spelled out is the backslash that it stood for", () => {
  expect(textIn(String.raw`\u000crac{1}{2} \u00b5`)).toMatchObject({ value: { text: String.raw`\frac{1}{2} µ` } });
});
