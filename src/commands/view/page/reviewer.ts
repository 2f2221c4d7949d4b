import type { PostedReview, QueueName, Reviewing } from "../reviewing.ts";
import { answerPage } from "./answer.ts";
import { dialoguePage } from "./dialogue.ts";
import { type Child, el, fill, type View } from "./element.ts";
import { count } from "./format.ts";
import { bar, failure, hint, tag } from "./parts.ts";
import { get, latest, post } from "./server.ts";

type Current = NonNullable<Reviewing["current"]>;
type Decision = PostedReview["decision"];

const QUEUES: Record<QueueName, string> = { likeliest: "Likeliest faults", sample: "Random sample" };
const DECISIONS = {
  keep: { key: "y", title: "Keep", done: "kept", tone: "good" },
  drop: { key: "d", title: "Drop", done: "dropped", tone: "bad" },
  redo: { key: "r", title: "Redo", done: "sent back", tone: "warn" },
} as const;

function aboutItem({ review, doubts }: Current["item"]): Child {
  const where = (turn: number | null): string => (turn === null ? "" : `Round ${turn}: `);
  const { done, tone } = DECISIONS[review?.decision ?? "keep"];
  return [
    review && [
      tag(`${done}${review.reviewer && ` by ${review.reviewer}`}`, tone),
      hint(where(review.turn), review.note),
    ],
    doubts.map(({ turn, reason }) => hint(`${where(turn)}${reason}`)),
  ];
}

/** One item at a time, from either queue. The page moves on only once a decision is saved. */
export function reviewerView(): View {
  const address = new URLSearchParams(location.hash.split("?")[1]);
  let queue: QueueName = address.get("queue") === "sample" ? "sample" : "likeliest";
  /** Null while the next item is on its way, since nobody can have judged what isn't on the screen. */
  let current: Current | null = null;
  let [turn, lastDecided, isSaving, isWritingRedo] = [0, "", false, false];
  const reading = el("article", { className: "detail", tabIndex: 0 });
  const [queues, progress] = [el("div", "choices"), el("div", { role: "status" })];
  const [about, trouble, saved] = [el("div", "about"), el("div", ""), el("p", { className: "hint", role: "status" })];
  const marked = el("span", "hint");
  const note = el("input", { placeholder: "Note  n", ariaLabel: "Note", dir: "auto" });
  const reviewer = el("input", { placeholder: "Your name  m", ariaLabel: "Your name", className: "name" });
  reviewer.value = localStorage.getItem("reviewer") ?? "";
  reviewer.oninput = () => localStorage.setItem("reviewer", reviewer.value);

  /** The rounds of rejected attempts are folded away, deeper in the page. */
  const rounds = (): Element[] => [...reading.querySelectorAll(".round")].filter((round) => !round.closest("details"));

  function mark(to: number, scrolls = true): void {
    const all = rounds();
    turn = Math.max(0, Math.min(to, all.length));
    for (const [index, round] of all.entries()) round.classList.toggle("marked", index + 1 === turn);
    fill(marked, all.length > 0 && (turn === 0 ? "No round is marked" : `From round ${turn}`));
    if (scrolls && turn === 0) reading.scrollTop = 0;
    else if (scrolls) all[turn - 1]?.scrollIntoView({ block: "start" });
  }

  const show = latest<Reviewing>(
    (found) => {
      const { standing, total, decided } = found;
      current = found.current;
      const place = current && `Item ${count(current.position + 1)} of ${count(total)}. `;
      fill(
        progress,
        hint(place, decided === total && "Every item has a decision. ", standing.join(" ")),
        bar(decided / total),
      );
      if (!current) return fill(reading, el("p", "empty", "This corpus has no dialogue or answer to review."));
      const { item, record } = current;
      fill(about, aboutItem(item));
      fill(reading, "dialogue" in record ? dialoguePage(record.dialogue) : answerPage(record.answer));
      for (const [index, round] of rounds().entries()) round.addEventListener("click", () => mark(index + 1, false));
      note.value = item.review?.note ?? "";
      mark(item.review?.turn ?? 0);
      if (reading.isConnected) history.replaceState(null, "", `#review?${new URLSearchParams({ queue, id: item.id })}`);
    },
    (error) => fill(reading, failure(error)),
  );

  function open(id: string | null | undefined, onward = false): void {
    if (id === null || id === undefined || isSaving) return;
    current = null;
    fill(trouble);
    void show(get("review", { queue, id, onward: String(onward) }));
  }

  /** An item that a run has written again is shown anew. Any other keeps its mark and its half-written note. */
  async function refresh(): Promise<void> {
    const shown = current;
    if (!shown) return;
    const found = await get<Reviewing>("review", { queue, id: shown.item.id }).catch(() => null);
    if (found && current === shown && found.current?.item.content !== shown.item.content) open(shown.item.id);
  }

  function switchTo(name: QueueName, id = ""): void {
    if (isSaving) return;
    queue = name;
    const buttons = (Object.keys(QUEUES) as QueueName[]).map((each) =>
      el(
        "button",
        { className: "action", ariaPressed: String(each === queue), onclick: () => switchTo(each) },
        QUEUES[each],
      ),
    );
    fill(queues, buttons);
    open(id);
  }

  async function save(decision: Decision): Promise<void> {
    if (!current || isSaving) return;
    const { id, content } = current.item;
    const said = { note: note.value.trim(), reviewer: reviewer.value.trim() };
    const request: PostedReview = { id, content, decision, turn: (decision !== "keep" && turn) || null, ...said };
    isSaving = true;
    fill(saved, "Saving…");
    const error = await post("review", request).then(
      () => null,
      (error: unknown) => error,
    );
    isSaving = false;
    fill(saved, error === null && `${id} was ${DECISIONS[decision].done}. Press u to go back to it.`);
    if (error !== null) return fill(trouble, failure(error));
    lastDecided = id;
    open(id, true);
  }

  function decide(decision: Decision): void {
    // A redo without a note would be a guess, so the key asks for one first.
    if (decision !== "redo" || note.value.trim() !== "") return void save(decision);
    note.focus();
    isWritingRedo = true;
    fill(saved, "Say what should change, and press Enter.");
  }

  for (const field of [note, reviewer]) {
    field.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      if (isWritingRedo) void save("redo");
      reading.focus();
    };
  }
  note.onblur = () => {
    if (isWritingRedo && !isSaving) fill(saved);
    isWritingRedo = false;
  };

  const decisions = Object.keys(DECISIONS) as Decision[];
  const buttons = decisions.map((decision) => {
    const { key, title, tone } = DECISIONS[decision];
    // A double click's second half, like a held key, would decide an item that nobody has read.
    const onclick = ({ detail }: MouseEvent): unknown => detail < 2 && decide(decision);
    return el("button", { className: `action ${tone}`, onclick }, el("kbd", "", key), title);
  });
  const top = el("header", "", el("div", "choices", queues, progress, reviewer), about);
  const keysHint = hint("↑ ↓ mark a round, j and k change items, s changes the queue.");
  const foot = el(
    "footer",
    "",
    trouble,
    el("div", "choices", note, marked, el("div", "choices", buttons)),
    el("div", "choices", saved, keysHint),
  );
  switchTo(queue, address.get("id") ?? "");
  return {
    node: el("div", "reviewer", top, reading, foot),
    refresh,
    keys: {
      ...Object.fromEntries(
        decisions.map((decision) => [
          DECISIONS[decision].key,
          ({ repeat }: KeyboardEvent) => repeat || decide(decision),
        ]),
      ),
      ArrowDown: () => (rounds().length > 0 ? mark(turn + 1) : reading.scrollBy(0, 80)),
      ArrowUp: () => (rounds().length > 0 ? mark(turn - 1) : reading.scrollBy(0, -80)),
      j: () => open(current?.next),
      k: () => open(current?.previous),
      u: () => open(lastDecided || null),
      s: () => switchTo(queue === "sample" ? "likeliest" : "sample"),
      n: () => note.focus(),
      m: () => reviewer.select(),
    },
  };
}
