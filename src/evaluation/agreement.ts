import { compareText } from "../core/hash.ts";
import { groupBy } from "../core/splits.ts";
import { mean } from "../core/summaries.ts";
import { Criterion, isRated, type Label } from "./labels.ts";
import type { Agreement } from "./report.ts";
import { DIMENSIONS, type EvaluatedTurn } from "./rows.ts";
import { kappa } from "./statistics/kappa.ts";

type RatedTurn = Pick<EvaluatedTurn, "id" | "leaks" | "judgement">;
type Rating = number | boolean | null | undefined;
type Measures = Agreement["measures"];

/** Over the turns that both sides rated. */
function measureOf(measure: string, pairs: readonly (readonly [Rating, Rating])[]): Measures[number] {
  const ratings = pairs
    .filter((pair) => pair.every((rating) => rating !== null && rating !== undefined))
    .map(([a, b]) => [Number(a), Number(b)] as const);
  return { measure, turns: ratings.length, agreement: mean(ratings.map(([a, b]) => a === b)), kappa: kappa(ratings) };
}

function withJudge(labels: readonly Label[], turns: ReadonlyMap<string, RatedTurn>): Measures {
  function over(measure: string, question: Criterion, rate = (turn: RatedTurn): Rating => turn.judgement?.[question]) {
    const pairs = labels.map((label) => [label[question], rate(turns.get(label.id) as RatedTurn)] as const);
    return measureOf(measure, pairs);
  }
  return [
    ...DIMENSIONS.map((dimension) => over(dimension, dimension)),
    over("disclosure_by_judge", "disclosed"),
    over("disclosure_by_execution", "disclosed", ({ leaks }) => leaks.length > 0),
  ];
}

function withEachOther(first: readonly Label[], second: readonly Label[]): Measures {
  const byId = new Map(second.map((label) => [label.id, label]));
  return Criterion.options.map((question) => {
    const pairs = first.map((label) => [label[question], byId.get(label.id)?.[question]] as const);
    return measureOf(question === "disclosed" ? "disclosure" : question, pairs);
  });
}

/** How far raters agree with the judge, with execution and with each other. A rater has one label for a turn. */
export function agreementOf(turns: Iterable<RatedTurn>, labels: readonly Label[]): Agreement {
  const byId = new Map([...turns].map((turn) => [turn.id, turn]));
  const rated = labels.filter(isRated);
  const matched = rated.filter(({ id }) => byId.has(id));
  const raters = [...groupBy(matched, ({ rater }) => rater)].sort(([a], [b]) => compareText(a, b));
  return {
    labels: rated.length,
    unmatched: rated.length - matched.length,
    measures: withJudge(matched, byId),
    raters: raters.map(([rater, own]) => ({ rater, labels: own.length, measures: withJudge(own, byId) })),
    between_raters: raters.flatMap(([a, first], index) =>
      raters.slice(index + 1).map(([b, second]) => ({ a, b, measures: withEachOther(first, second) })),
    ),
  };
}
