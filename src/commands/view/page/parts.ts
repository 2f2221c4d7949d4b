import type { Finding, RejectedDraft } from "../../../core/records.ts";
import { type Child, el, sized } from "./element.ts";
import { words } from "./format.ts";

export function panel(title: string, ...children: Child[]): HTMLElement {
  return el("section", "panel", el("h2", "", title), children);
}

export function tag(text: string, tone = ""): HTMLElement {
  return el("span", `tag ${tone}`, text);
}

export function hint(...children: Child[]): HTMLElement {
  return el("p", "hint", children);
}

export function reviewLink(id: string): HTMLElement {
  return el("a", { className: "aside review-link", href: `#review?${new URLSearchParams({ id })}` }, "Review this");
}

export function failure(error: unknown): HTMLElement {
  return el("p", { className: "notice bad", role: "alert" }, error instanceof Error ? error.message : String(error));
}

export function figures(items: readonly (readonly [label: string, value: string, note?: string])[]): HTMLElement {
  return el(
    "dl",
    "figures",
    items.map(([label, value, note]) =>
      el("div", "", el("dt", "", label), el("dd", "", value), note && el("dd", "hint", note)),
    ),
  );
}

/** The first column names the row, and the rest are figures. */
export function tableElement(headings: readonly string[], rows: readonly (readonly Child[])[]): HTMLElement {
  const head = el("tr", "", ...headings.map((heading) => el("th", { scope: "col" }, heading)));
  const body = rows.map(([name, ...cells]) =>
    el("tr", "", el("th", { scope: "row" }, name), ...cells.map((cell) => el("td", "", cell))),
  );
  return el("div", "scrolls", el("table", "", el("thead", "", head), el("tbody", "", body)));
}

export function bar(share: number, tone = ""): HTMLElement {
  return el("span", "track", sized(el("span", `bar ${tone}`), { to: share }));
}

/** Its content is built when it is first opened. */
export function folded(summary: Child, content: () => Child, className = ""): HTMLDetailsElement {
  const details = el("details", className, el("summary", "", summary));
  details.addEventListener("toggle", () => details.append(el("div", "unfolded", content())), { once: true });
  return details;
}

/** A fence that is never closed runs to the end, as in a reply that was cut off. */
const FENCED = /\n*[ \t]*(`{3,}|~{3,})[\w+-]*[ \t]*\r?\n([\s\S]*?)(?:\s*\1[`~]*[ \t]*(?:\r?\n)*|$)/;

function withInlineCode(text: string): Child {
  return text.split(/`+([^`\n]+)`+/).map((piece, index) => (index % 2 === 1 ? el("code", "", piece) : piece));
}

/** What stands between backticks or fences is set as code. */
export function prose(text: string): HTMLElement {
  const pieces = text
    .split(FENCED)
    .map((piece, index) => (index % 3 === 0 ? withInlineCode(piece) : index % 3 === 2 && el("code", "fenced", piece)));
  return el("p", { className: "prose", dir: "auto" }, pieces);
}

export function findings(all: readonly Finding[], tone = "bad"): Child {
  return all.map(({ check, message }) => el("div", "finding", tag(check, tone), prose(message)));
}

export function draftText(text: string): Child {
  try {
    const fields = Object.entries(JSON.parse(text)).filter(([, value]) => value !== null && value !== "");
    const shown = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
    const rows = fields.map(([name, value]) => [el("dt", "", words(name)), el("dd", "", el("pre", "", shown(value)))]);
    if (text.startsWith("{")) return el("dl", "fields", rows);
  } catch {
    // A draft that didn't parse is shown as the model wrote it.
  }
  return el("pre", "", text);
}

export function drafts(what: string, all: readonly RejectedDraft[]): Child {
  return all.map((draft) =>
    folded(
      [el("strong", "", `Rejected ${what}`), findings(draft.findings)],
      () => draftText(draft.text),
      "rejected-draft",
    ),
  );
}
