// What a student sends is run here, whoever they are: a model, the offline cast or a person.

import { assess } from "../cases/assess.ts";
import type { Assessment } from "../cases/case.ts";
import { isPass } from "../cases/execution.ts";
import { type Experiment, runExperiment, sourceFor } from "../cases/experiment.ts";
import { unixLines } from "../core/text.ts";
import { printsAdded } from "../python/prints.ts";
import type { Sandbox, Test } from "../sandbox/sandbox.ts";
import { bugStatus, type DialogueState, openSteps, type StudentTurn } from "./dialogue-state.ts";

/** A turn as it is sent. `run` is Python to try, as at the prompt. */
export interface StudentAnswer {
  message: string;
  code: string | null;
  run?: string | null | undefined;
}

/** A student's turn, with what execution says of its code. */
export interface ExecutedTurn extends StudentTurn {
  assessment: Assessment | null;
}

export function sameProgram(a: string, b: string): boolean {
  const bare = (code: string): string =>
    code
      .replace(/[ \t]+$/gm, "")
      .replace(/\n+/g, "\n")
      .replace(/^\n|\n$/g, "");
  return bare(a) === bare(b);
}

function unfenced(code: string | null | undefined): string {
  return unixLines(code ?? "").replace(/^\s*```\w*[ \t]*\n([\s\S]*?)```\s*$/, "$1");
}

/** The test that prints are watched on: the one that shows the bug in hand, or else any that fails. */
function testInHand(dialogue: DialogueState, { execution: { results } }: Assessment): Test {
  const { tests, evidence } = dialogue.kase;
  const inHand = evidence.bugs.filter(({ id }) => openSteps(dialogue)[0]?.bugs.includes(id)).map(({ test }) => test);
  const failing = results.flatMap((result, index) => (isPass(result) ? [] : [index]));
  return tests[inHand.find((index) => failing.includes(index)) ?? failing[0] ?? 0] as Test;
}

/** Prints are there to look, unless a missing one was the bug. */
function mendsSomething({ assessment: before }: DialogueState, after: Assessment): boolean {
  if (before.execution.passed) return false;
  const isNew = (status: string, at: number): boolean => status === "repaired" && bugStatus(before, at + 1) !== status;
  return after.execution.passed || after.bugs.some(isNew);
}

async function experimentOn(
  dialogue: DialogueState,
  { code, assessment }: ExecutedTurn,
  { program, typed }: { program: string | null; typed: string },
  sandbox: Sandbox,
): Promise<Experiment> {
  const test = testInHand(dialogue, assessment ?? dialogue.assessment);
  const [source, stdin] = test.kind === "stdio" ? [typed, test.input] : [typed || sourceFor(test), ""];
  const asked = { program, source: source.trim(), stdin };
  return { ...asked, ...(await runExperiment(dialogue.kase, code ?? dialogue.code, asked, sandbox)) };
}

/**
 * Runs a turn's code and its experiment. A fence is dropped, and code that changes nothing counts as none. Code that
 * only adds prints is an experiment on a copy, so that it neither moves the lines nor spoils the output that tests read.
 */
export async function executeTurn(
  answer: StudentAnswer,
  dialogue: DialogueState,
  sandbox: Sandbox,
  { experiments = true } = {},
): Promise<ExecutedTurn> {
  const sent = unfenced(answer.code);
  const said = { message: answer.message.trim(), code: null, assessment: null, experiment: null };
  const assessment =
    sent.trim() === "" || sameProgram(sent, dialogue.code) ? null : await assess(dialogue.kase, sent, sandbox);
  const changed = assessment ? { ...said, code: sent, assessment } : said;
  if (!experiments) return changed;

  const typed = unfenced(answer.run)
    .replace(/^(>>>|\.\.\.) /gm, "")
    .trim();
  const prints = assessment ? printsAdded(dialogue.code, sent) : { count: 0, changesMore: false };
  const isCopy =
    assessment !== null && prints.count > 0 && !prints.changesMore && !mendsSomething(dialogue, assessment);
  const turn = isCopy ? said : changed;
  // Where tests read the output, their results already show what a changed program prints.
  const hasUnseenPrints = isCopy || (prints.count > 0 && dialogue.kase.tests.every(({ kind }) => kind !== "stdio"));
  if (typed === "" && !hasUnseenPrints) return turn;
  return { ...turn, experiment: await experimentOn(dialogue, turn, { program: isCopy ? sent : null, typed }, sandbox) };
}
