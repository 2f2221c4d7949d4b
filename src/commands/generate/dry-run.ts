import { inTurn } from "../../core/splits.ts";
import { plural } from "../../core/text.ts";
import type { Report } from "../../corpus/report/report.ts";
import type { Forecast } from "../../engine/forecast.ts";
import { dialogueId } from "../../tutoring/dialogue.ts";
import type { GenerationRun } from "./collect.ts";
import { upcomingTasks } from "./dialogues.ts";
import { foreseenLossNotes } from "./earlier.ts";

/** What `generate` returns for a dry run. `calls` and `cost_usd` are facts, and `forecast` is the estimate. */
export interface DryRunReport extends Pick<Report, "calls" | "cost_usd" | "changes" | "inputs" | "notes"> {
  /** Why the estimate is incomplete, or null. */
  stopped: string | null;
  forecast: Forecast;
}

export async function dryRunReport({ catalog, items, session, config, out }: GenerationRun): Promise<DryRunReport> {
  const { cases, problems, rejected, unfinished } = catalog;
  const notes = [...catalog.notes];
  if (unfinished > 0) {
    notes.push(`A model must first complete ${plural(unfinished, "input")}. Each is estimated as a usual case.`);
  }
  const pending = Array.from({ length: unfinished }, (_, index) => `(input ${index + 1} to complete)`);
  for (const id of pending) await session.runner.foresee(upcomingTasks(id, null, config.tutoring));

  const isPending = new Set(pending);
  const idsOf = (id: string): string[] => [
    id,
    ...Object.keys(config.tutoring.variants)
      .map((name) => dialogueId(id, name))
      .filter((dialogue) => items.has(dialogue) || isPending.has(id)),
  ];
  const order = inTurn([[...cases.map(({ id }) => id), ...pending].map(idsOf), problems.map(({ id }) => [id])]);
  if (unfinished === 0) notes.push(...(await foreseenLossNotes(out, new Set(order.flat()))));
  const [error] = [...catalog.errored, ...[...items.values()].filter((item) => item.status === "errored")];
  return {
    stopped: session.runner.stoppedBy()?.message ?? error?.reason ?? null,
    calls: session.calls(),
    cost_usd: await session.cost(),
    inputs: { cases: cases.length, problems: problems.length, rejected: rejected.length },
    changes: session.changes(),
    forecast: await session.forecast(order),
    notes,
  };
}
