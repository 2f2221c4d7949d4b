import { mapValues } from "es-toolkit/object";
import { readRecords } from "../../corpus/reader.ts";
import {
  countStates,
  type Distance,
  distanceFrom,
  fitLearner,
  meanRounds,
  noStateCounts,
  type StateCounts,
  turnsIn,
} from "../../tutoring/mix/fit.ts";
import { type MixChoice, rounded } from "../../tutoring/mix/outlook.ts";
import { drawnStates, isBuiltIn, type Mix, type State } from "../../tutoring/states.ts";
import { readTranscripts } from "./transcripts.ts";

const VARIANT = "fitted";

export interface FitReport {
  dialogues: number;
  /** The labelled turns after the openings, and each state's share of them. */
  turns: number;
  shares: Mix;
  mean_rounds: number;
  /** Labels that are neither built in nor in the config. They become states, whose words are the user's to write. */
  undescribed: State[];
  /** How far each variant of the run is from the transcripts. Empty without a run. */
  distance: Record<string, Distance>;
}

async function countsByVariant(folder: string): Promise<Record<string, StateCounts>> {
  const variants = new Map<string, StateCounts>();
  for await (const { row } of readRecords(folder, "dialogues")) {
    const counts = variants.get(row.variant) ?? noStateCounts();
    variants.set(row.variant, counts);
    countStates(
      counts,
      row.turns.slice(1).map(({ state }) => state),
    );
  }
  return Object.fromEntries(variants);
}

function stateNamed(state: State): MixChoice["states"][State] {
  return {
    description: `The student's message is best described as "${state.replaceAll("_", " ")}", and gives no answer.`,
    tutor_action: "Acknowledge it, and come back to the program.",
  };
}

/** The choice with the transcripts' learner as its one variant, and how far the run in `from` is from them. */
export async function fitTo(
  path: string,
  choice: MixChoice,
  from: string | undefined,
): Promise<{ choice: MixChoice; report: FitReport }> {
  const counts = await readTranscripts(path, choice.states);
  const { mix, transitions } = fitLearner(counts);
  const undescribed = drawnStates(mix).filter((state) => !isBuiltIn(state) && !Object.hasOwn(choice.states, state));
  const corpus = from === undefined ? {} : await countsByVariant(from);
  return {
    choice: {
      ...choice,
      states: { ...choice.states, ...Object.fromEntries(undescribed.map((state) => [state, stateNamed(state)])) },
      variants: { [VARIANT]: rounded(mix) },
      transitions: { [VARIANT]: mapValues(transitions, rounded) },
      draw: {},
    },
    report: {
      ...{ dialogues: counts.dialogues, turns: turnsIn(counts), shares: mix, mean_rounds: meanRounds(counts) },
      undescribed,
      distance: mapValues(corpus, (variant) => distanceFrom(counts, variant)),
    },
  };
}
