import { bugDescriber } from "../../../agents/bug-describer.ts";
import { admitCase } from "../../cases/admit.ts";
import type { AdmittedCase, Case } from "../../cases/case.ts";
import { describeBug, describeExecution } from "../../cases/describe.ts";
import { plural } from "../../core/text.ts";
import type { Check } from "../../engine/checks.ts";
import type { Writer } from "../../engine/refine.ts";
import { tokenize } from "../../python/program.ts";
import { askAuthor, type CompletionJob } from "./author.ts";
import { withOrigins } from "./fields.ts";

interface Descriptions {
  bugs: { line: number; description: string }[];
}

const LEAST_LENGTH = 15;

const measured = (kase: AdmittedCase): string[] => kase.evidence.bugs.map((bug) => describeBug(kase, bug));

function evidenceText(kase: AdmittedCase): string {
  const bugs = kase.evidence.rewrite ? ["The repair is a rewrite, so no separate bugs were measured."] : measured(kase);
  return [describeExecution(kase, kase.evidence.failure), ...bugs].join("\n\n");
}

const matchEvidence: Check<Descriptions, AdmittedCase> = {
  name: "bugs_match_evidence",
  version: 1,
  run({ bugs }, { evidence, buggy_code }) {
    if (!evidence.rewrite && bugs.length !== evidence.bugs.length) {
      return [`Running the program shows ${plural(evidence.bugs.length, "bug")}, but ${bugs.length} are described.`];
    }
    return bugs.flatMap(({ line, description }, index) => {
      const shown = evidence.bugs[index]?.line;
      if (shown !== undefined && line !== shown) return `Bug ${index + 1} is at line ${shown}, not at line ${line}.`;
      if (shown === undefined && buggy_code.split("\n")[line - 1] === undefined)
        return `The program has no line ${line}.`;
      return description.trim().length < LEAST_LENGTH ? `Description ${index + 1} is too short to explain a bug.` : [];
    });
  },
};

const quoteTheProgram: Check<Descriptions, AdmittedCase> = {
  name: "bugs_quote_program",
  version: 1,
  run({ bugs }, kase) {
    const known = [kase.problem, kase.setup, kase.buggy_code, kase.correct_code, evidenceText(kase)].join("\n");
    const words = new Set(known.match(/[\p{L}\p{N}_]+/gu));
    const quotes = bugs.flatMap(({ description }) => [...description.matchAll(/`([^`]+)`/g)]);
    const names = quotes.flatMap(([, code = ""]) => tokenize(code).filter(({ kind }) => kind === "name"));
    const invented = new Set(names.map(({ text }) => text).filter((name) => !words.has(name)));
    return [...invented].map((name) => `\`${name}\` is quoted, but is in neither program nor in the evidence.`);
  },
};

export const bugAuthor: Writer<Descriptions, AdmittedCase> = {
  agent: bugDescriber,
  checks: [matchEvidence, quoteTheProgram],
  fill: (kase) => ({
    problem: kase.problem,
    buggy_code: kase.buggy_code
      .trimEnd()
      .split("\n")
      .map((line, index) => `${index + 1} | ${line}`)
      .join("\n"),
    correct_code: kase.correct_code,
    evidence: evidenceText(kase),
  }),
};

/** A case can do without descriptions, so this never rejects one. The evidence has none for a rewrite. */
export async function withDescriptions(kase: Case, askModel: boolean, job: CompletionJob): Promise<Case> {
  const admission = await admitCase(kase, job.sandbox);
  if (!("admitted" in admission)) return kase;
  const written = askModel ? await askAuthor(bugAuthor, admission.admitted, job) : null;
  const bugs = written?.draft?.bugs.map(({ description }) => description.trim()) ?? measured(admission.admitted);
  return bugs.length === 0 ? kase : withOrigins({ ...kase, bugs }, { bugs: written?.draft ? "generated" : "derived" });
}
