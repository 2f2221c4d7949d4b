import { structuredPatch } from "diff";
import { describeExecution } from "../cases/describe.ts";
import type { Experiment } from "../cases/experiment.ts";
import type { RejectedDraft } from "../core/records.ts";
import { shorten } from "../core/text.ts";
import { fenced, numbered, wholeCase } from "./case-text.ts";
import type { Plan, Profile, Turn } from "./dialogue.ts";
import type { AwaitingTutor } from "./dialogue-state.ts";
import { type DialogueState, openSteps, repairStatus, type StudentTurn, saidIn } from "./dialogue-state.ts";
import { ownStatesText } from "./states.ts";

/** A dialogue as prompts show it. The history only ever grows at its end, so that requests share a prefix. */

const NOTE_LENGTH = 800;
const INPUT_LENGTH = 160;

export function planText({ summary, steps }: Plan, { withBugs = false } = {}): string {
  const about = (bugs: number[]): string => (withBugs && bugs.length > 0 ? `, bug ${bugs.join(" and ")}` : "");
  return [
    summary,
    ...steps.map(({ id, kind, objective, bugs }) => `Step ${id} (${kind}${about(bugs)}): ${objective}`),
  ].join("\n");
}

export function profileText({ background, misconceptions }: Profile): string {
  return [background, ...misconceptions.map((belief) => `- ${belief}`)].join("\n");
}

function changeText(before: string, after: string): string {
  const ended = (code: string): string => `${code.trimEnd()}\n`;
  const { hunks } = structuredPatch("", "", ended(before), ended(after), "", "", { context: 1 });
  return fenced(hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines]).join("\n"), "diff");
}

/** An experiment's output, and then what stopped it. */
export function outputText({ output, error }: Experiment): string {
  return [output, error].filter(Boolean).join("\n") || "(nothing was printed, and no value came back)";
}

function experimentText(experiment: Experiment, latest: string): string {
  const { program, source, stdin } = experiment;
  const input = stdin === "" ? "" : ` with the input ${JSON.stringify(shorten(stdin, INPUT_LENGTH))}`;
  return [
    ...(program === null ? [] : ["The student added prints to a copy of the program:", changeText(latest, program)]),
    source === "" ? `The student ran it${input}.` : `The student ran${input}:\n${fenced(source)}`,
    `Output:\n${fenced(outputText(experiment), "text")}`,
  ].join("\n");
}

export function studentTurnText({ message, code, experiment }: StudentTurn, previousCode: string): string {
  const change = code === null ? "" : `\nThe student changed the program:\n${changeText(previousCode, code)}`;
  const tried = experiment ? `\n${experimentText(experiment, code ?? previousCode)}` : "";
  return `Student: ${message}${change}${tried}`;
}

/** The finished rounds and, if the student has spoken since, that message. */
export function historyText(dialogue: DialogueState & { said?: StudentTurn }, note?: (turn: Turn) => string): string {
  let code = dialogue.kase.buggy_code;
  const entries: string[] = [];
  for (const turn of dialogue.turns) {
    entries.push(studentTurnText(saidIn(turn), code));
    if (note) entries.push(note(turn));
    entries.push(`Tutor: ${turn.tutor}`);
    code = turn.code ?? code;
  }
  if (dialogue.said) entries.push(studentTurnText(dialogue.said, code));
  return entries.join("\n\n") || "Nothing has been said yet.";
}

export function idsText(ids: readonly number[]): string {
  return ids.join(", ") || "none";
}

/** The placeholders that say where a dialogue stands. */
export function dialogueValues(
  dialogue: DialogueState,
): Record<"history" | "latest_code" | "result" | "progress", string> {
  const open = openSteps(dialogue).map(({ id }) => id);
  return {
    history: historyText(dialogue),
    latest_code: numbered(dialogue.code),
    result: describeExecution(dialogue.kase, dialogue.assessment.execution),
    progress: `Steps demonstrated: ${idsText(dialogue.demonstrated)}\nSteps open: ${idsText(open)}`,
  };
}

/** Tells a regenerated dialogue what was wrong with the last one. Its length was the draws' doing, and is left unsaid. */
export function earlierAttemptText(rejected: RejectedDraft | undefined): string {
  const faults = rejected?.findings.filter(({ check }) => check !== "round_cap") ?? [];
  if (faults.length === 0) return "";
  const reasons = shorten(faults.map(({ message }) => message).join(" "), NOTE_LENGTH);
  return `\n<note>\nNobody in this dialogue knows of an earlier attempt at it, which was rejected: ${reasons}\n</note>\n`;
}

export function focusText(dialogue: DialogueState): string {
  if (dialogue.turns.length === 0) return "None yet.";
  const [active] = openSteps(dialogue);
  return active ? `(${active.kind}) ${active.objective}` : "Find out why a test still fails, and mend it.";
}

const REPAIR_WORDS = {
  repaired: "running the code confirms this repair",
  present: "running the code shows that this repair is not made",
  unknown: "running the code can't tell, since the student has changed these lines or those of another bug",
};

function repairsText(dialogue: AwaitingTutor): string {
  const lines = openSteps(dialogue)
    .filter(({ kind }) => kind === "repair")
    .map((step) => {
      const reopened = dialogue.reopened.includes(step.id) ? " It was made before, and the last change undid it." : "";
      return `Step ${step.id}: ${REPAIR_WORDS[repairStatus(step, dialogue.assessment)]}.${reopened}`;
    });
  return lines.join("\n") || "No repair step is open.";
}

export function tutorValues(dialogue: AwaitingTutor): Record<string, string> {
  return {
    ...wholeCase(dialogue.kase),
    ...dialogueValues(dialogue),
    plan: planText(dialogue.plan),
    repairs: repairsText(dialogue),
    states: ownStatesText(dialogue.states, "tutor"),
  };
}
