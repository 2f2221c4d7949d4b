import { compareText } from "../../core/hash.ts";
import type { Provenance } from "../../core/records.ts";
import type { SourceCount } from "../licenses.ts";
import type { Report } from "./report.ts";

/** Where the inputs came from, and who wrote from them. */
export interface Credits {
  input(kind: "cases" | "problems", row: Pick<SourceCount, "source" | "license">): void;
  /** Taken from the rows and not the config, since a kept plan may be a retired model's. */
  written(provenance: Provenance): void;
  totals(): Pick<Report, "sources" | "models">;
}

export function createCredits(): Credits {
  const sources = new Map<string, SourceCount>();
  const models = new Map<string, Report["models"][number]>();
  const sorted = <Value>(map: Map<string, Value>): Value[] =>
    [...map].sort(([a], [b]) => compareText(a, b)).map(([, value]) => value);
  return {
    input(kind, { source, license }) {
      const key = JSON.stringify([source, license]);
      const counts = sources.get(key) ?? { source, license, cases: 0, problems: 0 };
      counts[kind]++;
      sources.set(key, counts);
    },
    written(provenance) {
      for (const { name, value } of provenance.models) models.set(`${name} ${value}`, { agent: name, model: value });
    },
    totals: () => ({
      sources: sorted(sources).sort((a, b) => b.cases + b.problems - (a.cases + a.problems)),
      models: sorted(models),
    }),
  };
}
