import type { Whereabouts } from "../details.ts";
import type { Listed } from "../search.ts";
import { type Child, el, fill } from "./element.ts";
import { linkTo } from "./format.ts";
import { buildFold, highlight, reveal } from "./highlight.ts";
import { failure, findings } from "./parts.ts";
import { get, latest } from "./server.ts";

export type RowName = Pick<Listed, "id" | "earlier">;

/** The pane beside a list. */
export interface RecordPane {
  node: HTMLElement;
  open(row: RowName, terms: readonly RegExp[]): void;
  /** Shows what the open record has become, and keeps the reader's place in it. */
  refresh(): Promise<void>;
  clear(message: string): void;
}

/** The lists between which a run moves its items. */
const RUN_LISTS = ["dialogues", "answers", "rejected"];

function movedNotice(id: string, { list, isRunLive, finding }: Whereabouts): Node {
  const absent = isRunLive
    ? "The run hasn't finished this yet. It appears here when it does."
    : "This is not in the folder now.";
  const [news, link] =
    list === "rejected" ? ["This has been rejected.", "See why"] : ["This has been accepted.", "Read it"];
  return el(
    "div",
    { className: `notice moved ${list === "rejected" ? "bad" : ""}`, role: "status" },
    list === null ? absent : el("p", "", `${news} `, el("a", { href: linkTo(list, { id }) }, link)),
    finding && findings([finding]),
  );
}

export function recordPane<Detail>(route: string, draw: (detail: Detail) => Child): RecordPane {
  const node = el("article", { className: "detail", tabIndex: 0 });
  let [row, terms, shown]: [RowName | null, readonly RegExp[], string] = [null, [], ""];
  let notice: Node | null = null;
  new MutationObserver(() => highlight(node, terms)).observe(node, { childList: true, subtree: true });

  function redraw(detail: Detail): void {
    const { scrollTop } = node;
    const folds = node.getElementsByTagName("details");
    const wereOpen = [...folds].map((fold) => fold.open && fold.firstChild?.textContent);
    fill(node, draw(detail));
    for (const [index, summary] of wereOpen.entries()) {
      const fold = folds[index];
      if (!fold || fold.firstChild?.textContent !== summary) continue;
      fold.open = true;
      buildFold(fold);
    }
    node.scrollTop = scrollTop;
  }

  function drawAnew(detail: Detail): void {
    fill(node, draw(detail));
    reveal(node, terms);
    node.scrollTop = 0;
    const first = [...node.querySelectorAll(".found")].find((mark) => mark.checkVisibility());
    if (first && first.getBoundingClientRect().bottom > innerHeight) first.scrollIntoView({ block: "center" });
  }

  /** What was being read stays below it, dimmed. */
  function announce(news: Node): void {
    if (shown === "") fill(node);
    if (notice?.parentNode === node) node.removeChild(notice);
    notice = news;
    node.prepend(news);
  }

  const show = latest<{ detail: Detail } | { id: string; moved: Whereabouts }>(
    (answer) => {
      if (row === null) return;
      if ("moved" in answer) return announce(movedNotice(answer.id, answer.moved));
      const text = JSON.stringify(answer.detail);
      if (shown === "") drawAnew(answer.detail);
      else if (text !== shown || notice) redraw(answer.detail);
      [shown, notice] = [text, null];
    },
    (error) => announce(failure(error)),
  );

  async function fetched({ id, earlier }: RowName): Promise<{ detail: Detail } | { id: string; moved: Whereabouts }> {
    const moved = RUN_LISTS.includes(route) && (await get<Whereabouts>("whereabouts", { id, list: route }));
    if (moved && moved.list !== route) return { id, moved };
    return { detail: await get<Detail>(`${route}/row`, { id, earlier: String(earlier) }) };
  }

  return {
    node,
    open(chosen, searched) {
      [row, terms, shown] = [chosen, searched, ""];
      void show(fetched(chosen));
    },
    refresh: async () => (row ? show(fetched(row)) : undefined),
    clear(message) {
      row = null;
      fill(node, el("p", "empty", message));
    },
  };
}
