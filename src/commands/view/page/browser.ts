import type { Listed, Listing } from "../search.ts";
import { type Child, el, fill, type View } from "./element.ts";
import { count, counted, words } from "./format.ts";
import { failure, hint, prose, tag } from "./parts.ts";
import { get, latest } from "./server.ts";

const PAGE = 50;
const POLL_MS = 400;
/** The facets that a row shows. The others only filter. */
const TAGGED = ["variant", "split", "task", "level", "stage", "check", "ending"];

function rowContent({ id, summary, facets }: Listed): Child {
  const tags = TAGGED.flatMap((name) => facets[name] ?? []).map((value) => tag(value));
  const rounds = facets.rounds && el("span", "hint", counted(Number(facets.rounds[0]), "round"));
  return [el("strong", "", id), prose(summary), el("span", "tags", tags, rounds)];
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
  const [list, detail] = [el("div", "rows"), el("article", { className: "detail", tabIndex: 0 })];
  const node = el("div", "browser", el("aside", "", el("div", "finder", box, selects, tally), list), detail);
  const position = (): number => rows.findIndex((row) => row.id === id && row.earlier === Number(earlier));

  function remember(): void {
    const kept = Object.entries({ ...filters, id, earlier: earlier === "0" ? "" : earlier }).filter(([, set]) => set);
    if (node.isConnected) history.replaceState(null, "", `${page}?${new URLSearchParams(kept)}`);
    for (const [index, row] of [...list.children].entries()) row.ariaCurrent = String(index === position());
  }

  const showDetail = latest<Detail>(
    (found) => {
      fill(detail, draw(found));
      detail.scrollTop = 0;
    },
    (error) => fill(detail, failure(error)),
  );

  function open(row: Pick<Listed, "id" | "earlier">): void {
    [id, earlier] = [row.id, String(row.earlier)];
    remember();
    list.children[position()]?.scrollIntoView({ block: "nearest" });
    void showDetail(get(`${route}/row`, { id, earlier }));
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
      if (JSON.stringify(rows) !== JSON.stringify(listing.rows)) {
        rows = listing.rows;
        fill(list, ...rows.map((row) => el("button", { onclick: () => open(row) }, rowContent(row))));
      }
      if (id === "" && rows[0]) open(rows[0]);
      else if (id === "" && isWhole) {
        fill(detail, el("p", "empty", total === 0 ? "There are none." : "Nothing matches."));
      }
      remember();
      if (!isWhole) setTimeout(() => node.isConnected && refresh(), POLL_MS);
    },
    (error) => fill(tally, failure(error)),
  );
  const refresh = (): Promise<void> => {
    const set = Object.entries(filters).filter(([, value]) => value !== "");
    return showList(get(route, { ...Object.fromEntries(set), limit: String(limit) }));
  };

  function narrow(name: string, value: string): void {
    [filters[name], limit, id] = [value, PAGE, ""];
    if (selects.contains(document.activeElement)) document.activeElement?.classList.toggle("chosen", value !== "");
    list.scrollTop = 0;
    void refresh();
  }

  function step(by: number): void {
    const row = rows[position() + by];
    if (row) open(row);
  }

  box.oninput = () => narrow("q", box.value);
  list.onscroll = () => {
    if (rows.length < limit || list.scrollTop + 2 * list.clientHeight < list.scrollHeight) return;
    limit += PAGE;
    void refresh();
  };
  if (id !== "") open({ id, earlier: Number(earlier) });
  void refresh();
  return { node, refresh, keys: { j: () => step(1), k: () => step(-1), "/": () => box.select() } };
}
