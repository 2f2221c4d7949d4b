import type { Status } from "../routes.ts";
import { answerPage } from "./answer.ts";
import { browserView } from "./browser.ts";
import { changePage } from "./change.ts";
import { dialoguePage } from "./dialogue.ts";
import { draftPage } from "./draft.ts";
import { el, fill, type View } from "./element.ts";
import { count } from "./format.ts";
import { labellerView } from "./labeller.ts";
import { matchPage } from "./match.ts";
import { mixerView } from "./mixer.ts";
import { overviewView } from "./overview.ts";
import { failure, tableElement, tag } from "./parts.ts";
import { rejectionPage } from "./rejection.ts";
import { reviewerView } from "./reviewer.ts";
import { get } from "./server.ts";
import { tutorsView } from "./tutors.ts";

interface Page {
  name: string;
  title: string;
  size?: number | undefined;
  open(): View;
}

const POLL_MS = 1500;
const KEYS = [
  ["Previous and next page", "[ ]"],
  ["Next and previous row or turn", "j k"],
  ["Scroll the record", "PgUp PgDn"],
  ["Search", "/"],
  ["Leave a field", "Esc"],
  ["Score a reply, leave a blank, undo", "0 1 2 y n x u"],
  ["Review: keep, drop, redo, note", "y d r n"],
  ["Light or dark", "t"],
  ["These keys", "?"],
];
const STATES = {
  finished: ["finished", "good"],
  partial: ["stopped", "warn"],
  stopped: ["stopped", "warn"],
  live: ["in progress", "accent"],
} as const;

const [header, trouble, main] = [el("header", "top"), el("div", ""), el("main", "")];
const keyRows = KEYS.map(([does, keys]) => [does, keys?.split(" ").map((key) => el("kbd", "", key))]);
const help = el("dialog", { className: "panel", onclick: () => help.close() }, tableElement(["Keys", ""], keyRows));
let status: Status | undefined;
let view: View | undefined;

function pagesOf(now: Status): Page[] {
  const { dialogues, answers, rejected } = now.run?.overview ?? {};
  const ofRun: Page[] = [
    { name: "overview", title: "Overview", open: () => overviewView(() => status ?? now) },
    {
      name: "dialogues",
      title: "Dialogues",
      size: dialogues?.accepted,
      open: () => browserView("dialogues", dialoguePage),
    },
    { name: "answers", title: "Answers", size: answers?.accepted, open: () => browserView("answers", answerPage) },
    { name: "rejected", title: "Rejected", size: rejected, open: () => browserView("rejected", rejectionPage) },
    { name: "drafts", title: "Drafts", open: () => browserView("drafts", draftPage) },
    { name: "review", title: "Review", open: reviewerView },
  ];
  const ofEvaluation: Page[] = [
    { name: "tutors", title: "Tutors", open: tutorsView },
    { name: "matches", title: "Side by side", open: () => browserView("students", matchPage) },
    { name: "label", title: "Label", open: labellerView },
  ];
  if (now.hasEarlierCorpus)
    ofRun.push({ name: "changes", title: "Changes", open: () => browserView("changes", changePage) });
  const mix = { name: "mix", title: "Mix", open: () => mixerView(now) };
  return [...(now.run ? ofRun : []), ...(now.hasEvaluation ? ofEvaluation : []), mix];
}

function placeIn(pages: readonly Page[]): number {
  const [name] = location.hash.slice(1).split("?");
  return Math.max(
    0,
    pages.findIndex((page) => page.name === name),
  );
}

function drawHeader(now: Status): void {
  const pages = pagesOf(now);
  const links = pages.map(({ name, title, size }, index) =>
    el(
      "a",
      { href: `#${name}`, ariaCurrent: index === placeIn(pages) ? "page" : null },
      title,
      size !== undefined && el("span", "hint", count(size)),
    ),
  );
  const state = now.run && STATES[now.run.state];
  fill(
    header,
    el("strong", "brand", el("img", { src: "/icon.svg", alt: "" }), "Tutorforge"),
    el("nav", "", links),
    el("span", "aside", now.name),
    state && tag(state[0], state[1]),
    el("button", { onclick: switchTheme, ariaLabel: "Light or dark", title: "Light or dark" }, "◐"),
    el("button", { onclick: () => help.showModal(), ariaLabel: "Keys", title: "Keys" }, "?"),
  );
  header.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  document.title = `${pages[placeIn(pages)]?.title} · ${now.name} · Tutorforge`;
}

function navigate(): void {
  if (!status) return;
  const pages = pagesOf(status);
  drawHeader(status);
  view = (pages[placeIn(pages)] as Page).open();
  fill(main, view.node);
  focusPane();
}

/** The page itself never scrolls, so the arrows and the space bar need the pane that does. */
function focusPane(): void {
  const pane = main.querySelector<HTMLElement>(".detail, .sheet");
  if (!pane || main.contains(document.activeElement)) return;
  if (!pane.hasAttribute("tabindex")) pane.tabIndex = -1;
  pane.focus({ preventScroll: true });
}

function turnPage(by: number): void {
  const pages = status ? pagesOf(status) : [];
  location.hash = pages.at((placeIn(pages) + by) % pages.length)?.name ?? "";
}

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
}

function onKey(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  // Many keyboards need Alt, or Ctrl with Alt, for a bracket.
  if (event.metaKey || (event.ctrlKey && !event.altKey) || help.open) return;
  if (target.matches("input:not([type=range], [type=checkbox]), textarea, select")) {
    if (event.key !== "Escape" && (event.key !== "Enter" || !target.matches("[type=search]"))) return;
    event.preventDefault();
    target.blur();
    focusPane();
    return;
  }
  const keys = { "[": () => turnPage(-1), "]": () => turnPage(1), t: switchTheme, "?": () => help.showModal() };
  const action = ({ ...keys, ...view?.keys } as NonNullable<View["keys"]>)[event.key];
  if (!action) return;
  event.preventDefault();
  action(event);
}

async function poll(): Promise<void> {
  try {
    const before = status;
    status = await get<Status>("status");
    fill(trouble);
    if (!view) navigate();
    else if (status.version !== before?.version) {
      drawHeader(status);
      view.refresh?.();
    }
  } catch (error) {
    fill(trouble, failure(error));
  }
  setTimeout(pollInSight, POLL_MS);
}

function pollInSight(): void {
  if (document.hidden) document.addEventListener("visibilitychange", poll, { once: true });
  else void poll();
}

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
document.body.append(header, trouble, main, help);
addEventListener("hashchange", navigate);
addEventListener("keydown", onKey);
void poll();
