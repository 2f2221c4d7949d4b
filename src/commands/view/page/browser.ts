import type { Listed, Listing } from "../search.ts";
import { type Child, el, fill, type View } from "./element.ts";
import { count, counted, words } from "./format.ts";
import { highlight } from "./highlight.ts";
import { failure, hint, prose, tag } from "./parts.ts";
import { type RowName, recordPane } from "./record.ts";
import { get, latest } from "./server.ts";
import { searchTerms, wholeWords } from "./terms.ts";

const PAGE = 50;
const POLL_MS = 400;
/** The share of the record's height that PageDown moves it by. */
const PAGE_SHARE = 0.85;
const NO_MATCH = "Nothing matches. Words match whole: end one with * to find longer ones.";
/** The facets that a row shows. The others only filter. */
const TAGGED = ["variant", "split", "task", "level", "stage", "author", "check", "ending", "change"];

function rowContent({ id, summary, excerpt, facets }: Listed): Child {
  const tags = TAGGED.flatMap((name) => facets[name] ?? []).map((value) => tag(value));
  const rounds = facets.rounds && el("span", "hint", counted(Number(facets.rounds[0]), "round"));
  return [el("strong", "", id), prose(excerpt ?? summary), el("span", "tags", tags, rounds)];
}

function filter(
  name: string,
  values: Listing["facets"][string],
  chosen: string,
  choose: (value: string) => void,
): Node {
  const known =
    chosen === "" || values.some(([value]) => value === chosen) ? values : [[chosen, 0] as const, ...values];
  const options = known.map(([value, n]) => el("option", { value, selected: value === chosen }, `${value} (${n})`));
  const select = el(
    "select",
    { ariaLabel: words(name), className: chosen && "chosen", onchange: () => choose(select.value) },
    el("option", { value: "" }, words(name)),
    options,
  );
  return select;
}

/** A searchable list beside the chosen row. The search, the filters and the row are all kept in the address. */
export function browserView<Detail>(route: string, draw: (detail: Detail) => Child): View {
  const [page, query] = location.hash.split("?");
  let { id = "", earlier = "0", ...filters } = Object.fromEntries(new URLSearchParams(query));
  let [rows, limit, facetsShown]: [Listed[], number, string] = [[], PAGE, ""];
  const box = el("input", { type: "search", placeholder: "Search  /", ariaLabel: "Search", value: filters.q ?? "" });
  const [selects, tally] = [el("div", "filters"), el("div", { role: "status" })];
  const [list, record] = [el("div", "rows"), recordPane(route, draw)];
  const detail = record.node;
  let [rowsShown, isInSight] = ["", false];
  const terms = (): RegExp[] => [
    ...searchTerms(filters.q ?? ""),
    ...(filters.caught ? [wholeWords(filters.caught)] : []),
  ];
  const node = el("div", "browser", el("aside", "", el("div", "finder", box, selects, tally), list), detail);
  const position = (): number => rows.findIndex((row) => row.id === id && row.earlier === Number(earlier));

  function remember(): void {
    const kept = Object.entries({ ...filters, id, earlier: earlier === "0" ? "" : earlier }).filter(([, set]) => set);
    if (node.isConnected) history.replaceState(null, "", `${page}?${new URLSearchParams(kept)}`);
    for (const [index, row] of [...list.children].entries()) row.ariaCurrent = String(index === position());
  }

  /** Once for each choice, so that a refresh doesn't undo the reader's own scrolling. */
  function bringIntoSight(block: ScrollLogicalPosition): void {
    const chosen = list.children[position()];
    if (!isInSight) chosen?.scrollIntoView({ block });
    isInSight ||= chosen !== undefined;
  }

  function open(row: RowName): void {
    [id, earlier, isInSight] = [row.id, String(row.earlier), false];
    remember();
    bringIntoSight("nearest");
    record.open(row, terms());
    // The keys that scroll belong to the record, and not to the list that was clicked.
    if (list.contains(document.activeElement)) detail.focus({ preventScroll: true });
  }

  function showFilters({ facets }: Listing): void {
    const wanted = JSON.stringify([facets, filters]);
    // To rebuild a menu would close it.
    if (wanted === facetsShown || selects.contains(document.activeElement)) return;
    facetsShown = wanted;
    const useful = Object.entries(facets).filter(([name, values]) => values.length > 0 || filters[name]);
    fill(selects, ...useful.map(([name, all]) => filter(name, all, filters[name] ?? "", (to) => narrow(name, to))));
  }

  const showList = latest<Listing>(
    (listing) => {
      const { matches, total, isWhole, faults } = listing;
      showFilters(listing);
      fill(tally, hint(`${count(matches)} of ${count(total)}${isWhole ? "" : ", reading…"}`), faults.map(failure));
      rows = listing.rows;
      limit = Math.max(limit, rows.length);
      if (rowsShown !== JSON.stringify([rows, filters.q])) {
        rowsShown = JSON.stringify([rows, filters.q]);
        fill(list, ...rows.map((row) => el("button", { onclick: () => open(row) }, rowContent(row))));
        highlight(list, searchTerms(filters.q ?? ""));
      }
      if (id === "" && rows[0]) open(rows[0]);
      else if (id === "" && isWhole)
        record.clear(total === 0 ? "There are none." : filters.q ? NO_MATCH : "Nothing matches.");
      remember();
      bringIntoSight("center");
      if (!isWhole) setTimeout(() => node.isConnected && refreshList(), POLL_MS);
    },
    (error) => fill(tally, failure(error)),
  );
  const refreshList = (): Promise<void> => {
    const set = Object.entries({ ...filters, id, earlier }).filter(([, value]) => value !== "");
    return showList(get(route, { ...Object.fromEntries(set), limit: String(limit) }));
  };

  function narrow(name: string, value: string): void {
    [filters[name], limit, id] = [value, PAGE, ""];
    if (selects.contains(document.activeElement)) document.activeElement?.classList.toggle("chosen", value !== "");
    list.scrollTop = 0;
    void refreshList();
  }

  function step(by: number): void {
    const row = rows[position() + by];
    if (row) open(row);
  }

  box.oninput = () => narrow("q", box.value);
  list.onscroll = () => {
    if (rows.length < limit || list.scrollTop + 2 * list.clientHeight < list.scrollHeight) return;
    limit += PAGE;
    void refreshList();
  };
  if (id !== "") open({ id, earlier: Number(earlier) });
  void refreshList();
  function turn(by: number): void {
    // On a narrow page the plan lies over the top of the record, and text mustn't pass unread beneath it.
    const plan = detail.querySelector<HTMLElement>(".with-side > .panel");
    const covered = plan && plan.offsetWidth > detail.clientWidth / 2 ? plan.offsetHeight : 0;
    detail.scrollBy({ top: by * PAGE_SHARE * (detail.clientHeight - covered) });
  }
  const paging: Record<string, () => void> = { PageDown: () => turn(1), PageUp: () => turn(-1) };
  box.onkeydown = ({ key }) => paging[key]?.();
  return {
    node,
    refresh: () => void Promise.all([refreshList(), record.refresh()]),
    keys: { ...paging, j: () => step(1), k: () => step(-1), "/": () => box.select() },
  };
}
