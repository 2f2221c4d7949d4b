import type { AdmittedCase } from "../cases/case.ts";
import { replay } from "../tutoring/dialogue-state.ts";
import type { TutoringItem } from "../tutoring/reward.ts";
import type { OwnStates } from "../tutoring/states.ts";
import { recordId, taughtTurn } from "../tutoring/training-records.ts";
import { readRecords } from "./reader.ts";

/** What a reply to each tutoring record of a folder's dialogues is scored against, by the record's id. */
export async function* readTutoringItems(folder: string, states: OwnStates): AsyncGenerator<[string, TutoringItem]> {
  const cases = new Map<string, AdmittedCase>();
  for await (const { row } of readRecords(folder, "cases")) cases.set(row.id, row);
  for await (const { row } of readRecords(folder, "dialogues")) {
    const kase = cases.get(row.case_id);
    for (const { turn, awaitingTutor } of kase ? replay(kase, row, states) : []) {
      const { state, decisions } = taughtTurn(turn, awaitingTutor);
      yield [recordId(row, awaitingTutor), { dialogue: awaitingTutor, taught: { state, decisions } }];
    }
  }
}
