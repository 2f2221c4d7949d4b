import { sum, sumBy } from "es-toolkit/math";
import { plural } from "../core/text.ts";
import type { AgentEstimate, PendingTask } from "./estimate.ts";

/** How many waves of batches some tasks need. A call that needs another's answer goes in a later wave. */
export interface WaveCount {
  least: number;
  most: number;
}

export interface WaveCounter {
  add(job: PendingTask, shares: readonly AgentEstimate[]): void;
  count(): WaveCount;
}

/** The run lasts as long as its slowest task, which has more drafts refused and more rounds than the usual one. */
const SLOWEST = 3;
const LONG_EXCHANGE = 10;

export function createWaveCounter(): WaveCounter {
  const longestOfKind = new Map<string, WaveCount>();
  return {
    add({ task, expected }, shares) {
      const calls = Math.ceil(sumBy(shares, (share) => share.calls));
      const least = expected.areTogether ? Math.min(1, calls) : calls;
      if (least <= (longestOfKind.get(task.kind)?.least ?? 0)) return;
      // Even calls that go together may first spend a wave on learning which fields the model refuses.
      longestOfKind.set(task.kind, { least, most: expected.areTogether ? least + 1 : SLOWEST * least });
    },
    count() {
      const kinds = [...longestOfKind.values()];
      // One kind of task may wait for another, or run beside it.
      return { least: Math.max(0, ...kinds.map(({ least }) => least)), most: sum(kinds.map(({ most }) => most)) };
    },
  };
}

export function describeWaves({ least, most }: WaveCount): string {
  const count = `${least < most ? `${least} to ` : ""}${plural(most, "wave")}`;
  const hint = least > LONG_EXCHANGE ? " Batches aren't cached, so dialogues may cost less without --batch." : "";
  return `In batches this takes about ${count}, and a provider may take a day over each.${hint}`;
}
