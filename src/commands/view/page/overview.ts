import type { ReasonCount } from "../../../corpus/report/report.ts";
import type { Status } from "../routes.ts";
import type { Overview } from "../run.ts";
import type { Listing } from "../search.ts";
import { histogram, mixChart } from "./charts.ts";
import { type Child, el, fill, type View } from "./element.ts";
import { count, counted, fixed, formatDollars, formatPercent, linkTo } from "./format.ts";
import { bar, failure, figures, hint, panel, prose, tableElement } from "./parts.ts";
import { get } from "./server.ts";

const POLL_MS = 400;

function headline({ accepted, dialogues, answers, rejected, errored, unfinished, cost_usd, spend }: Overview): Node {
  const calls = spend.reduce((sum, agent) => sum + agent.calls, 0);
  return figures([
    ["Accepted", count(accepted), `${counted(dialogues.accepted, "dialogue")}, ${counted(answers.accepted, "answer")}`],
    [
      "Yield",
      formatPercent(accepted / (accepted + dialogues.rejected + answers.rejected)),
      "of the items that have ended",
    ],
    ["Rejected", count(rejected), `${count(errored)} errored, ${count(unfinished)} unfinished`],
    ["Turns", count(dialogues.turns), `${fixed(dialogues.turns / dialogues.accepted || null, 1)} a dialogue`],
    ["Cost", formatDollars(cost_usd), counted(calls, "model call")],
  ]);
}

function progress({ accepted, dialogues, answers, errored, unfinished }: Overview): Child {
  const ended = accepted + dialogues.rejected + answers.rejected + errored;
  const total = ended + unfinished;
  return (
    total > 0 &&
    panel(`${count(ended)} of ${counted(total, "item")} done, ${count(unfinished)} to go`, bar(ended / total))
  );
}

function funnel({ inputs, dialogues, answers, mix, errored, unfinished }: Overview): Node {
  // A run that was asked for a number of dialogues doesn't try every case with every variant.
  const answersLeft = inputs.problems - answers.accepted - answers.rejected;
  const tried = dialogues.accepted + dialogues.rejected + Math.max(0, errored + unfinished - answersLeft);
  const admitted = inputs.cases + inputs.problems;
  const stages: [string, number, number][] = [
    ["Inputs admitted", admitted, admitted + inputs.rejected],
    ["Dialogues accepted", dialogues.accepted, Math.min(tried, inputs.cases * Object.keys(mix).length)],
    ["Answers accepted", answers.accepted, inputs.problems],
    [
      "Answers verified",
      answers.accepted - answers.by_level.recomputed - answers.by_level.unverified,
      answers.accepted,
    ],
  ];
  const rows = stages
    .filter(([, , of]) => of > 0)
    .map(([name, kept, of]) => [name, bar(kept / of), count(kept), count(of)]);
  return panel("Funnel", tableElement(["Stage", "", "Kept", "Of"], rows));
}

function reasons(title: string, all: readonly ReasonCount[], hrefOf: (reason: ReasonCount) => string): Node {
  const most = Math.max(...all.map((reason) => reason.count));
  const rows = all.map((reason) => [
    [el("a", { href: hrefOf(reason), title: reason.example }, reason.check), el("span", "hint", ` ${reason.stage}`)],
    bar(reason.count / most, "bad"),
    count(reason.count),
  ]);
  return panel(title, rows.length > 0 ? tableElement(["Check", "", "Count"], rows) : hint("None."));
}

function checks({ checks: all, judges }: Overview): Node {
  const rows = all.map(({ check, caught, alone, let_through }) => {
    const leading = (text: string, size: number, filters = {}): Child =>
      size === 0 ? text : el("a", { href: linkTo("drafts", { check, ...filters }) }, text);
    return [
      leading(check, caught),
      leading(count(caught), caught),
      leading(count(alone), alone, { alone: "yes" }),
      leading(count(let_through), let_through, { fate: "let through" }),
    ];
  });
  return panel(
    "What each check caught",
    rows.length > 0 ? tableElement(["Check", "Drafts", "Alone", "Let through"], rows) : hint("No draft had a fault."),
    judges.length === 0 && hint("No model judged these records."),
  );
}

function cost({ spend, cost_usd }: Overview): Node {
  const weight = (agent: Overview["spend"][number]): number => (cost_usd ? (agent.cost_usd ?? 0) : agent.calls);
  const most = Math.max(...spend.map(weight));
  const rows = spend
    .toSorted((a, b) => weight(b) - weight(a))
    .map((one) => [
      [one.agent, el("span", "hint", ` ${one.model}`)],
      bar(weight(one) / most),
      count(one.calls),
      count(one.prompt_tokens + one.completion_tokens),
      formatDollars(one.cost_usd, 4),
    ]);
  const headings = ["Agent", "", "Calls", "Tokens", "Cost"];
  return panel("Cost by agent", rows.length > 0 ? tableElement(headings, rows) : hint("No model was called."));
}

function mixes({ mix }: Overview): Node {
  const variants = Object.entries(mix).map(([name, variant]) => {
    const size = ` ${counted(variant.dialogues, "dialogue")}, ${fixed(variant.mean_rounds, 1)} rounds`;
    return el("div", "", el("h3", "", name, el("span", "hint", size)), variant.dialogues > 0 && mixChart(variant));
  });
  return panel(
    "Requested and accepted mix",
    el("div", "columns thirds", variants),
    hint("The bar is the accepted share, the line its 95% interval, and the upright mark what was asked for."),
  );
}

function sections(overview: Overview, rounds: Node): Child {
  const hasCases = overview.inputs.cases > 0;
  return [
    headline(overview),
    el("div", "columns", funnel(overview), hasCases && panel("Rounds in a dialogue", rounds)),
    hasCases && mixes(overview),
    el(
      "div",
      "columns",
      reasons("Why items were rejected", overview.reasons, ({ stage, check }) => linkTo("rejected", { stage, check })),
      reasons("Why drafts were regenerated", overview.regenerations, ({ stage, check }) =>
        linkTo(stage === "answer" ? "answers" : "dialogues", { caught: check }),
      ),
      checks(overview),
      cost(overview),
    ),
    overview.errors.length > 0 &&
      panel("Errors", ...overview.errors.map(({ id, reason }) => prose(`${id}: ${reason}`))),
  ];
}

export function overviewView(status: () => Status): View {
  const node = el("div", "sheet");
  const rounds = el("div", "", hint("Counting…"));
  async function countRounds(): Promise<void> {
    try {
      const { facets, isWhole } = await get<Listing>("dialogues");
      if (!isWhole) return void setTimeout(() => rounds.isConnected && countRounds(), POLL_MS);
      fill(
        rounds,
        histogram(facets.rounds ?? [], (value) => `#dialogues?rounds=${value}`),
      );
    } catch (error) {
      fill(rounds, failure(error));
    }
  }
  function refresh(): void {
    const { notes = [], overview = null, state } = status().run ?? {};
    const isUnderWay = state === "live" && overview !== null && overview.unfinished > 0;
    fill(
      node,
      notes.map((note) => el("p", "notice", note)),
      isUnderWay && progress(overview),
      overview && sections(overview, rounds),
    );
    void countRounds();
  }
  refresh();
  return { node, refresh };
}
