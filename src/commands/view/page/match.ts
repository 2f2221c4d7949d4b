import type { Ending } from "../../../evaluation/rows.ts";
import type { MatchDetail } from "../evaluation.ts";
import { conversation } from "./conversation.ts";
import { type Child, el } from "./element.ts";
import { counted } from "./format.ts";
import { drafts, folded, hint, prose, tag } from "./parts.ts";
import { casePanel } from "./program.ts";

type Dialogue = MatchDetail["dialogues"][number];

const ENDINGS: Record<Ending, string> = {
  finished: "finished",
  round_cap: "reached the round cap",
  tutor: "failed to answer",
  student: "lost its student",
};

function endingOf({ ending, turns }: Dialogue): string {
  return `${ENDINGS[ending]} after ${counted(turns.length, "round")}`;
}

function heading(dialogue: Dialogue): Node {
  const { tutor, repaired, plan } = dialogue;
  return el(
    "section",
    "",
    el("header", "title", el("h3", "", tutor), repaired ? tag("repaired", "good") : tag("not repaired", "bad")),
    hint(`It ${endingOf(dialogue)}.`),
    folded("Its plan", () => (plan.steps.length > 0 ? plan.steps.map(({ objective }) => prose(objective)) : "None.")),
  );
}

function lastCell(dialogue: Dialogue): Node {
  const { tutor, ending, failed } = dialogue;
  const note = el("p", ending === "tutor" ? "notice bad" : "hint", `${tutor} ${endingOf(dialogue)}.`);
  return el("div", "ended", note, drafts("answer", failed));
}

/** A column for each tutor and a row for each round. Where the columns don't fit, a round's cells are stacked. */
export function matchPage({ case_id, variant, kase, dialogues }: MatchDetail): Child {
  const columns = dialogues.map((dialogue) => {
    const { turns, plan, tutor } = dialogue;
    const rounds = [...conversation(turns, kase, plan, `Tutor ${tutor}`).children];
    return [heading(dialogue), ...rounds.map((round) => el("div", "round", [...round.children])), lastCell(dialogue)];
  });
  const rows = Array.from({ length: Math.max(...columns.map(({ length }) => length)) }, (_, row) =>
    el("div", "abreast", ...columns.map((cells) => cells[row] ?? el("div", "vacant"))),
  );
  const matched = el("div", "matched", rows);
  matched.style.setProperty("--tutors", String(dialogues.length));
  return [el("header", "title", el("h1", "", case_id), tag(variant)), casePanel(kase), matched];
}
