import type { DraftDetail } from "../details.ts";
import { conversation } from "./conversation.ts";
import { type Child, el } from "./element.ts";
import { linkTo } from "./format.ts";
import { draftText, findings, hint, panel, prose, tag } from "./parts.ts";

const RECORDS = { dialogues: "the dialogue", answers: "the answer", rejected: "the rejected item" };

export function draftPage(row: DraftDetail): Child {
  const { id, list, author, attempt, round, text, prompt, accepted, played } = row;
  const tone = text === null ? "warn" : "bad";
  const place = [attempt && `attempt ${attempt}`, round && `round ${round}`].filter(Boolean).join(", ");
  return [
    el(
      "header",
      "title",
      el("h1", "", id),
      [author, place].filter(Boolean).map((name) => tag(name)),
      tag(text === null ? "let through" : "rejected", tone),
      el("a", { className: "aside", href: linkTo(list, { id }) }, `Open ${RECORDS[list]}`),
    ),
    panel(
      "What was found",
      findings(row.findings, tone),
      text === null && hint("The check only records, so the draft was kept."),
    ),
    prompt !== null && panel(author === "student" ? "The tutor had said" : "The student had said", prose(prompt)),
    played ? conversation(played.turns, null) : text !== null && panel("The draft", draftText(text)),
    accepted !== null && panel(text === null ? "The draft" : "Accepted in its place", prose(accepted)),
  ];
}
