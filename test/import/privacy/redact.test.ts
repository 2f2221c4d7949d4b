import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isPersonalColumn } from "../../../src/inputs/privacy/columns.ts";
import { createPeople } from "../../../src/inputs/privacy/people.ts";
import { lineStillNaming, redactProgram, redactStatement } from "../../../src/inputs/privacy/redact.ts";
import { readProgram } from "../../../src/python/program.ts";

// Everyone here is made up.
const isTaskWord = (key: string) => ["average", "marks", "temperature", "scale"].includes(key);
const people = createPeople(isTaskWord);
for (const entry of ["Zoë Müller", "Long, Will", "Inés de la Peña", "Tadhg O'Rourke", "王小明", "20417733", "kq482"])
  people.add(entry);
people.add("p.raman@uni.example");
for (const name of ["okaforchidi_88123_4410_hw1.py", "off_by_one.py", "attempt2.py"]) people.addFileName(name);
const around = { people, isTaskWord, exercise: 'greet("tadhg o\'rourke")\nvalid("a@b.example")'.replace("'", "") };

const BODY = "def f(name, author):\n    long = name\n    return long\n";
const redacted = (code: string) => redactProgram(code, around, true).text;

describe("a comment", () => {
  test.each([
    ["ZOE MULLER", "[name]"],
    ["W. Long", "[name]"],
    ["loop idea: Long, W.", "loop idea: [name]."],
    ["with Zoë Müller, 6175550142", "with [name], [id]"],
    ["ask mueller about it", "ask [name] about it"],
    ["zmuller's copy", "[name]'s copy"],
    ["as Ines said", "as [name] said"],
    ["from o'rourke", "from [name]"],
    ["Will Long, week 2", "[name], week 2"],
    ["Will helped me here", "[name] helped me here"],
    ["the same as Long did", "the same as [name] did"],
    ["这是王小明的作业", "这是[name]的作业"],
    ["see kq482 and 20417733", "see [id] and [id]"],
    ["like Chidi Okafor does", "like [name] does"],
    ["an idea of Priya Raman", "an idea of [name]"],
    ["Author: Bea Van der Berg <bea@x.example>", "Author: [name] <[email]>"],
    ["@author: bvdberg", "@author: [name]"],
    ["Name: hye-jin seo", "Name: [name]"],
    ["Partners: Ida Voss (ab12345678), J. K. Obi and Yuki", "Partners: [name] ([id]), [name] and [name]"],
    ["Team:\n# - Ida Voss\n# - Noor Haddad\n# Loops over it", "Team:\n# - [name]\n# - [name]\n# Loops over it"],
    ["worked on this with Noor Haddad. Loops are hard", "worked on this with [name]. Loops are hard"],
    ["thanks to Prof. Lindqvist for the hint", "thanks to Prof. [name] for the hint"],
    ["grace of will long", "grace of [name]"],
    ["HW3 by Helga Berg\n# helga's second try", "HW3 by [name]\n# [name]'s second try"],
    ["worked with sam ortega on the loop", "worked with [name] on the loop"],
    ["Noor Haddad - CS 101", "[name] - CS 101"],
    ["Student ID: 44-1234, NetID: nh7", "Student ID: [id], NetID: [id]"],
    ["call me on +44 7700 900123 or (555) 010-4477", "call me on [phone] or [phone]"],
    ["noor [at] uni [dot] example", "[email]"],
    ["C:\\Users\\nhaddad\\hw1.py", "C:\\Users\\[id]\\hw1.py"],
  ])("%s", (comment, expected) => {
    const once = redacted(`# ${comment}\n${BODY}`);
    expect(once).toBe(`# ${expected}\n${BODY}`);
    expect(redacted(once)).toBe(once);
  });

  test.each([
    "Will return a long list. Long lists will be slow",
    "off by one, second attempt",
    "name: Title of the book",
    "author: who wrote it",
    "Partner: none",
    "does not work with duplicates",
    "Temperature Scale",
    "Homework 3, due 2031-02-14",
    "modulo 1000000007, for 100-1000 items",
    "sorted by Name, as in Newton's method",
    "such as a@b.example",
  ])("stays: %s", (comment) => {
    expect(redacted(`# ${comment}\n${BODY}`)).toBe(`# ${comment}\n${BODY}`);
  });
});

test("docstrings, signing variables and printed banners lose their people, and other strings stay", () => {
  const code = (a: string, b: string, c: string, d: string) =>
    `"""By ${a}."""\n__author__ = '${b}'\nSTUDENT_ID = ${c}\nname = "Zoë"\nprint("${d}\\n", name)\ngreet("Tadhg O'Rourke")\n`;
  const text = redacted(code("Ida Voss", "someone else", "5550123", "Zoë Müller"));
  expect(text).toBe(code("[name]", "[name]", "...", "[name]"));
  expect(lineStillNaming(text, around)).toBe(0);
});

test("a person in code that runs is found, and not changed", () => {
  const code = 'x = 1\nsize = len("Zoë Müller")\n';
  expect([redacted(code), lineStillNaming(code, around)]).toEqual([code, 2]);
});

test("a statement keeps its story and examples, and loses its contacts", () => {
  const story = "Ann Bell has `ann@x.example`. Will it pass?\n";
  const { text } = redactStatement(`${story}Questions? Email Dr. Osei at osei@uni.example.`, around);
  expect(text).toBe(`${story}Questions? Email Dr. [name] at [email].`);
});

test("whatever the comments and docstrings hold, the lines and the code stay", () => {
  const pieces = [
    "Author:",
    "Zoë",
    "Müller",
    "Will",
    "Long",
    "a@c.example",
    "tel",
    "555-010-4477",
    "by",
    ",",
    "\\n",
    "-",
  ];
  const prose = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((words) => words.join(" "));
  const shape = (code: string) => [code.split("\n").length, readProgram(code).lines.map(({ key }) => key)];
  fc.assert(
    fc.property(prose, prose, prose, (a, b, c) => {
      const code = `# ${a}\n# ${b}\ndef f(Long):\n    """${b}\n    ${c}"""\n    return Long  # ${c}\n`;
      expect(shape(redacted(code))).toEqual(shape(code));
    }),
    { seed: 16, numRuns: 200 },
  );
});

test("a column is personal by its heading or by what it holds", () => {
  const columns = ["StudentID", "E-mail Address", "Apellidos", "date_of_birth", "course", "difficulty", "subject"];
  expect(columns.filter((column) => isPersonalColumn(column))).toEqual(columns.slice(0, 4));
  expect(isPersonalColumn("remark", "ask ida@uni.example")).toBe(true);
});
