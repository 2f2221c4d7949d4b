import { existsSync, statSync } from "node:fs";
import { UserError } from "../../core/errors.ts";
import { isFields } from "../../core/json-rows.ts";
import type { Fields } from "../../core/row.ts";
import { readRows } from "../../core/rows.ts";
import { countStates, noStateCounts, type StateCounts, turnsIn } from "../../tutoring/mix/fit.ts";
import { StateName } from "../../tutoring/settings.ts";
import { advances, isBuiltIn, type OwnStates, type State } from "../../tutoring/states.ts";

const LISTS = ["turns", "states", "messages"];
const DIALOGUE_COLUMNS = ["dialogue", "dialogue_id", "id"];
const COLUMNS = [...LISTS, ...DIALOGUE_COLUMNS, "state"];

const LAYOUTS =
  'Give a row for each dialogue, with "turns" that each have a "state", or a row for each turn, with "dialogue" and "state".';

/** A tutor's turn has no label. */
function labelsIn(turns: readonly unknown[]): unknown[] {
  return turns.map((turn) => (isFields(turn) ? turn.state : turn)).filter((label) => (label ?? "") !== "");
}

/** People write "Off task" for off_task. */
function stateOf(label: unknown, known: OwnStates, place: string): State {
  if (typeof label === "string" && Object.hasOwn(known, label)) return label;
  const state = typeof label === "string" ? label.trim().toLowerCase().replace(/\s+/g, "_") : "";
  if (isBuiltIn(state) || StateName.safeParse(state).success) return state;
  throw new UserError(`${place}: "${String(label)}" can't name a state. Use a word, such as correct or frustrated.`);
}

/** The dialogue that a row belongs to, and the labels that it adds. */
function partOf(fields: Fields, place: string): { dialogue: string; labels: unknown[] } {
  const turns = LISTS.map((name) => fields[name]).find(Array.isArray);
  if (turns) return { dialogue: place, labels: labelsIn(turns) };
  const id = DIALOGUE_COLUMNS.map((name) => fields[name] ?? "").find((value) => value !== "");
  if (id === undefined) throw new UserError(`${place}: this is neither a dialogue nor a turn of one. ${LAYOUTS}`);
  return { dialogue: String(id), labels: labelsIn([fields]) };
}

/** Counts the states of labelled transcripts, in any file of rows. */
export async function readTranscripts(path: string, known: OwnStates): Promise<StateCounts> {
  if (!existsSync(path) || statSync(path).isDirectory()) {
    throw new UserError(`${path} is not a file. Give --fit transcripts as JSONL, JSON, CSV or TSV.`);
  }
  const dialogues = new Map<string, State[]>();
  for await (const row of readRows(path, (column) => COLUMNS.includes(column))) {
    const place = `${path}${row.at}`;
    if ("fault" in row) throw new UserError(`${place}: ${row.fault} Correct or remove the row.`);
    const { dialogue, labels } = partOf(row.fields, place);
    for (const state of labels.map((label) => stateOf(label, known, place))) {
      const states = dialogues.get(dialogue) ?? [];
      if (state === "start" && states.length > 0) {
        throw new UserError(`${place}: only a dialogue's first turn can be start. Give this one another label.`);
      }
      dialogues.set(dialogue, [...states, state]);
    }
  }
  const counts = noStateCounts();
  for (const states of dialogues.values()) countStates(counts, states.slice(Number(states[0] === "start")));
  if (turnsIn(counts) === 0) throw new UserError(`${path} has no labelled turn after an opening. ${LAYOUTS}`);
  if (![...dialogues.values()].some((states) => states.some(advances))) {
    throw new UserError(
      `${path}: no turn is labelled correct or comprehension, so this learner would never finish. Use those labels for right answers.`,
    );
  }
  return counts;
}
