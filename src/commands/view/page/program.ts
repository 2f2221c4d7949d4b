import type { Execution } from "../../../cases/case.ts";
import type { Experiment } from "../../../cases/experiment.ts";
import type { Test, TestResult } from "../../../sandbox/sandbox.ts";
import type { CodeLine } from "../code.ts";
import type { ShownCase } from "../details.ts";
import { type Child, el } from "./element.ts";
import { counted } from "./format.ts";
import { folded, hint, panel, prose, tag } from "./parts.ts";

const SIGNS = { same: " ", added: "+", removed: "−" };
/** Unchanged lines that are shown on each side of an edit. */
const CONTEXT = 3;

function lineOf({ change, number, tokens }: CodeLine): Node {
  const text = tokens.map(({ text, kind, isChanged }) => el(isChanged ? "mark" : "span", `token-${kind}`, text));
  return el("div", `line ${change}`, el("span", "gutter", `${number} ${SIGNS[change]}`), el("span", "", text));
}

/** Long stretches without a change are folded, and a click opens them. */
export function code(lines: readonly CodeLine[]): HTMLElement {
  const isEdit = ({ change }: CodeLine): boolean => change !== "same";
  const isNear = (at: number): boolean => lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(isEdit);
  const hasEdits = lines.some(isEdit);
  const stretches: { isFar: boolean; lines: CodeLine[] }[] = [];
  for (const [at, line] of lines.entries()) {
    const isFar = hasEdits && !isNear(at);
    if (stretches.at(-1)?.isFar !== isFar) stretches.push({ isFar, lines: [] });
    stretches.at(-1)?.lines.push(line);
  }
  const shown = stretches.map((stretch) => {
    if (!stretch.isFar || stretch.lines.length <= CONTEXT) return stretch.lines.map(lineOf);
    const onclick = (): void => gap.replaceWith(...stretch.lines.map(lineOf));
    const gap = el("button", { className: "gap", onclick }, `⋯ ${counted(stretch.lines.length, "unchanged line")}`);
    return gap;
  });
  return el("div", "code", el("div", "", shown));
}

function resultOf({ verdict, actual, message }: TestResult, test: Test | undefined): Node {
  const asked = test && `${test.input}${test.expected === "" ? "" : `  →  ${test.expected}`}`;
  const got = verdict !== "pass" && el("pre", "hint", message || `got ${actual}`);
  return el(
    "div",
    "finding",
    tag(verdict, verdict === "pass" ? "good" : "bad"),
    el("div", "", el("pre", "", asked), got),
  );
}

export function testResults({ results }: Execution, tests: readonly Test[] = []): Node {
  const passed = results.filter(({ verdict }) => verdict === "pass").length;
  const pips = results.slice(0, 40).map(({ verdict }) => el("span", verdict === "pass" ? "pip good" : "pip bad"));
  return folded(
    [el("span", "pips", pips), `${passed} of ${counted(results.length, "test")} pass`],
    () => results.map((result, index) => resultOf(result, tests[index])),
    "tests",
  );
}

export function experiment({ source, stdin, output, error }: Experiment, prints: readonly CodeLine[] | null): Node {
  return el(
    "div",
    "experiment",
    hint(prints ? "Ran a copy of the program, with prints" : "Ran"),
    prints && code(prints),
    stdin !== "" && el("pre", "hint", `Input: ${stdin}`),
    source !== "" && el("pre", "", `>>> ${source}`),
    el("pre", "output", [output, error].filter(Boolean).join("\n") || "(no output)"),
  );
}

export function casePanel(kase: ShownCase | null): Child {
  if (!kase) return hint("This folder doesn't hold the case.");
  const { problem, program, fix, tests, bugs, evidence, filename, files } = kase;
  const size = evidence.rewrite ? "a rewrite" : counted(evidence.bugs.length, "bug");
  return panel(
    "The problem",
    prose(problem),
    filename !== "" && hint(filename),
    code(program),
    files.map(({ name, content }) => folded(name, () => el("pre", "output", content))),
    testResults(evidence.failure, tests),
    folded(`The fix, which the student never sees: ${size}`, () => [bugs.map(prose), code(fix)], "fix"),
  );
}
