import type { Plan, Turn } from "../../../tutoring/dialogue.ts";
import type { DialogueDetail } from "../details.ts";
import { conversation, rejectedAttempts, stepsDone } from "./conversation.ts";
import { type Child, el, fill } from "./element.ts";
import { counted } from "./format.ts";
import { drafts, findings, folded, hint, panel, prose, reviewLink, tableElement, tag } from "./parts.ts";
import { casePanel } from "./program.ts";

/** The plan's steps as they stand after these turns. With `isOver`, those that are left are marked as open. */
export function planSteps({ steps }: Plan, turns: readonly Turn[], isOver = false): Node {
  const done = stepsDone(turns);
  const items = steps.map(({ id, kind, objective }) => {
    const round = turns.findLastIndex(({ demonstrated }) => demonstrated.includes(id)) + 1;
    const left = isOver ? "open bad" : "";
    const note = hint(kind, done.has(id) ? `, shown in round ${round}` : isOver && ", still open");
    return el("li", done.has(id) ? "done" : left, el("span", "step", id), el("div", "", prose(objective), note));
  });
  return el("ol", "plan", items);
}

/** The plan as it stands after the last round that has been scrolled into sight. */
function followingPlan({ plan, turns }: DialogueDetail, rounds: readonly Element[]): Node {
  const node = el("div", "");
  function show(seen: number): void {
    fill(
      node,
      planSteps(plan, turns.slice(0, seen)),
      hint(seen === 0 ? "Before the first round" : `After round ${seen}`),
    );
  }
  const observer = new IntersectionObserver(() => {
    if (!node.isConnected) return observer.disconnect();
    show(rounds.filter((round) => round.getBoundingClientRect().top < innerHeight).length);
  });
  for (const round of rounds) observer.observe(round);
  show(0);
  return node;
}

export function dialoguePage(row: DialogueDetail): Child {
  const { id, variant, kase, plan, profile, turns, provenance } = row;
  const talk = conversation(turns, kase, plan);
  const models = provenance.models.map(({ name, value }) => [name, value]);
  const side = panel(
    "The plan",
    followingPlan(row, [...talk.children]),
    folded("Summary", () => prose(plan.summary)),
    folded("The student's profile", () => [profile.background, ...profile.misconceptions].map(prose)),
    folded("Models and checks", () => [tableElement(["Agent", "Model"], models), hint(provenance.checks.join(", "))]),
  );
  const before = [drafts("plan", row.rejected_plans), rejectedAttempts(row.attempts, kase, plan)];
  return [
    el("header", "title", el("h1", "", id), tag(variant), tag(counted(turns.length, "round")), reviewLink(id)),
    el("div", "with-side", el("div", "stack", casePanel(kase), before, findings(row.recorded, "warn"), talk), side),
  ];
}
