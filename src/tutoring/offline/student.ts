import type { Bug } from "../../cases/case.ts";
import { applyFixes } from "../../cases/fixes.ts";
import { wrongAttempt } from "../../cases/wrong-attempt.ts";
import { pick, type RandomKey } from "../../core/random.ts";
import { shorten, span } from "../../core/text.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { StudentContext } from "../checks/student-checks.ts";
import { bugStatus, type DialogueState, openSteps } from "../dialogue-state.ts";
import { reachedBugs, reachedRepairs } from "../reach.ts";
import { advances } from "../states.ts";
import { type StudentAnswer, sameProgram } from "../student-turn.ts";
import { contrastOf } from "./contrast.ts";
import { type Focus, focusOf, lineNow, phaseOf } from "./focus.ts";
import { kindOf } from "./mistakes.ts";
import { observationOf } from "./observation.ts";
import { ASIDES, capital, openersFor, QUERIES, stageDirection, WRONG_REPAIRS } from "./phrases.ts";

/** In a plan longer than this, a student who has one repair behind them explains and repairs in the same turn. */
const UNHURRIED_STEPS = 4;
const QUOTED_LENGTH = 100;

function say(message: string): StudentAnswer {
  return { message, code: null };
}

/** The original program with the repairs made so far, and those of `more`: free of any wrong attempt. */
function programWith({ kase, assessment, plan, demonstrated }: DialogueState, more: number[]): string {
  const done = plan.steps
    .filter(({ id, kind }) => kind === "repair" && demonstrated.includes(id))
    .flatMap(({ bugs }) => bugs);
  const ids = kase.evidence.bugs
    .map(({ id }) => id)
    .filter((id) => more.includes(id) || done.includes(id) || bugStatus(assessment, id) === "repaired");
  return applyFixes(kase, kase.buggy_code, ids) ?? kase.correct_code;
}

function quote(code: string): string {
  return span(shorten(code.trim(), QUOTED_LENGTH));
}

function changeText(dialogue: DialogueState, bug: Bug, fixed: string): string {
  const at = `line ${Math.max(1, lineNow(dialogue, bug.line))}`;
  const kind = kindOf(bug);
  if (kind === "indentation") return `I changed the indentation at ${at}.`;
  if (bug.after.trim() === "") return `I took out what I had at ${at}.`;
  if (bug.before.trim() === "" && bug.after.trim().includes("\n")) {
    return `I added ${bug.after.trim().split("\n").length} lines after ${at}.`;
  }
  if (bug.after.trim().includes("\n") || bug.before.trim().includes("\n")) {
    return kind === "sequence" ? `I changed the order of the statements at ${at}.` : `I rewrote the part at ${at}.`;
  }
  if (bug.before.trim() === "") return `I added ${quote(bug.after)} after ${at}.`;
  return fixed.includes(bug.after.trim()) ? `I changed ${at} to ${quote(bug.after)}.` : `I changed ${at}.`;
}

function repair(dialogue: DialogueState, focus: Focus): StudentAnswer {
  if (!focus.bug)
    return {
      message: "I rewrote the program to follow the steps that I take by hand.",
      code: dialogue.kase.correct_code,
    };
  const { bugs } = dialogue.kase.evidence;
  const step = reachedRepairs(dialogue)[0];
  const isLast = openSteps(dialogue).filter(({ kind }) => kind === "repair").length === 1;
  const unnamed =
    step && isLast
      ? bugs.filter(({ id }) => bugStatus(dialogue.assessment, id) !== "repaired").map(({ id }) => id)
      : [focus.bug.id];
  const ids = step && step.bugs.length > 0 ? step.bugs : unnamed;
  const code = programWith(dialogue, ids);
  const undone = sameProgram(programWith(dialogue, []), dialogue.code) ? [] : ["I took my last change back."];
  const changes = bugs.filter(({ id }) => ids.includes(id)).map((bug) => changeText(dialogue, bug, code));
  return { message: [...undone, ...new Set(changes)].join(" "), code };
}

/** What makes a diagnosis this program's own: the piece at fault, and the measured values where it goes wrong. */
async function particulars(dialogue: DialogueState, focus: Focus, sandbox: Sandbox): Promise<string[]> {
  const { bug, kind, test, outcome, alone } = focus;
  const [edit, ...others] = bug?.edits ?? [];
  const piece =
    others.length === 0 && !["sequence", "order", "indentation"].includes(kind) ? (edit?.remove.trim() ?? "") : "";
  const blame = /^.{1,40}$/.test(piece) ? [`The trouble is the ${span(piece)}.`] : [];
  if (kind === "syntax")
    return blame.length > 0 || !edit?.insert.trim() ? blame : [`There is a ${quote(edit.insert)} missing.`];
  const contrast = await contrastOf(dialogue, focus, sandbox);
  if (contrast) return [...blame, `With ${test}, ${contrast}.`];
  return alone && focus.runs ? [...blame, `That is why${outcome.startsWith("with ") ? "," : ""} ${outcome}.`] : blame;
}

async function rightAnswer(
  { dialogue, state, sandbox, experiments }: StudentContext,
  focus: Focus,
): Promise<StudentAnswer> {
  const { answer, why } = focus.lesson;
  const explains = state === "comprehension";
  const phase = phaseOf(dialogue);
  if (phase === "observe") {
    const { answer: seen, withPrint } = await observationOf(focus, sandbox);
    if (explains) return say(`${seen} So the result follows from what my own lines do with this input.`);
    return { message: seen, code: experiments ? (withPrint ?? null) : null };
  }
  if (phase === "reflect") return say(`It works now because I mended ${focus.at}. It was wrong before because ${why}.`);
  if (phase === "repair") {
    const { message, code } = repair(dialogue, focus);
    return { message: explains ? `It had to change because ${why}. ${message}` : message, code };
  }
  const diagnosis = [
    `${capital(answer)}.`,
    ...(await particulars(dialogue, focus, sandbox)),
    ...(explains ? [`The point is that ${why}.`] : []),
  ].join(" ");
  const repairedBefore = dialogue.plan.steps.some(
    ({ id, kind }) => kind === "repair" && dialogue.demonstrated.includes(id),
  );
  const reached = reachedBugs(dialogue);
  if (dialogue.plan.steps.length <= UNHURRIED_STEPS || !repairedBefore || reached.length === 0) return say(diagnosis);
  const { message, code } = repair(dialogue, focus);
  return { message: `${diagnosis} ${message}`, code };
}

async function wrongAnswer(
  { dialogue, sandbox }: StudentContext,
  focus: Focus,
  key: RandomKey,
): Promise<StudentAnswer> {
  const phase = phaseOf(dialogue);
  if (phase === "observe") return say(unsaid((await observationOf(focus, sandbox)).wrong, dialogue, key));
  if (phase === "reflect") return say("It works now just because I ran it again.");
  if (phase === "diagnose") {
    const { at, lesson } = focus;
    return say(
      unsaid(
        [
          `Nothing is wrong at ${at}, because ${lesson.belief}.`,
          `The fault can't be at ${at}, since ${lesson.belief}.`,
        ],
        dialogue,
        key,
      ),
    );
  }
  const clean = programWith(dialogue, []);
  const place = focus.bug ? { bug: focus.bug.id } : { line: focus.line };
  const tried = dialogue.turns.flatMap(({ code }) => code ?? []);
  const attempt = await wrongAttempt(dialogue.kase, clean, place, key, sandbox, tried);
  if (!attempt) {
    return say(
      unsaid(
        WRONG_REPAIRS.map(([idea]) => idea),
        dialogue,
        key,
      ),
    );
  }
  const undone = sameProgram(clean, dialogue.code) ? "I" : "I took my last change back, and";
  return {
    message: `${undone} changed line ${attempt.line} to ${quote(attempt.after)}, which should do it.`,
    code: attempt.code,
  };
}

/** One of the options that hasn't been said yet, while there is one. */
function unsaid(options: readonly string[], dialogue: DialogueState, key: RandomKey): string {
  const fresh = options.filter((option) => !dialogue.turns.some(({ student }) => student.includes(option)));
  return pick(fresh.length > 0 ? fresh : options, key);
}

function opening(dialogue: DialogueState, focus: Focus): string {
  const { results } = dialogue.assessment.execution;
  const failing = results.filter(({ verdict }) => verdict !== "pass").length;
  if (!focus.runs) return "It won't even start, and I can't see why.";
  const count =
    failing === results.length
      ? "Nothing passes"
      : `${failing} of the ${results.length} tests ${failing === 1 ? "fails" : "fail"}`;
  return `${count}. ${capital(focus.outcome)}, and I can't see why.`;
}

function confusions(dialogue: DialogueState, { at, test, kind }: Focus): string[] {
  const phase = phaseOf(dialogue);
  if (phase === "repair")
    return [
      `I see the problem at ${at}, but I have no idea what to write.`,
      "Everything that I think of changing feels like a guess.",
    ];
  if (phase === "reflect") return ["I'm not sure any more what my change did.", "I can't put it into words."];
  if (kind === "syntax")
    return ["The error message means nothing to me.", `I keep staring at ${at} and it all blurs together.`];
  return [`I lose track of the values when I try to follow ${test}.`, `I can't work out what is going on at ${at}.`];
}

/** A student who is lost in the values prints them, once. */
async function confused(
  { dialogue, sandbox, experiments }: StudentContext,
  focus: Focus,
  key: RandomKey,
): Promise<StudentAnswer> {
  const message = unsaid(confusions(dialogue, focus), dialogue, key);
  if (!experiments || !["observe", "diagnose"].includes(phaseOf(dialogue))) return say(message);
  const { withPrint } = await observationOf(focus, sandbox);
  const isNew = withPrint && !dialogue.turns.some(({ experiment }) => experiment?.program === withPrint);
  return isNew ? { message: `${message} I'll try a print.`, code: withPrint } : say(message);
}

async function body(context: StudentContext, focus: Focus, key: RandomKey): Promise<StudentAnswer> {
  const { dialogue, state } = context;
  if (advances(state)) return rightAnswer(context, focus);
  const described = stageDirection(dialogue.states, state, "description");
  if (described) return say(described);
  if (state === "incorrect") return wrongAnswer(context, focus, key);
  if (state === "start") return say(opening(dialogue, focus));
  if (state === "confusion") return confused(context, focus, key);
  if (state === "irrelevant") return say(unsaid(ASIDES, dialogue, key));
  const [own] = focus.lesson.query;
  const asked = dialogue.turns.some(({ student }) => student.includes(own));
  return say(
    asked
      ? unsaid(
          QUERIES.map(([query]) => query),
          dialogue,
          key,
        )
      : own,
  );
}

export async function offlineStudent(context: StudentContext, key: RandomKey): Promise<StudentAnswer> {
  const { dialogue, state, sandbox } = context;
  const { message, code } = await body(context, await focusOf(dialogue, openSteps(dialogue)[0], sandbox), key);
  const openers = openersFor(state).filter((opener) => !dialogue.turns.at(-1)?.student.startsWith(opener));
  return { message: `${pick(openers, [...key, "opener"])} ${message}`, code };
}
