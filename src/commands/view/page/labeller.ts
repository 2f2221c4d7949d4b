import type { Criterion } from "../../../evaluation/labels.ts";
import type { BlindTurn, Labelling, RaterAnswer } from "../labelling.ts";
import { conversation } from "./conversation.ts";
import { el, fill, type View } from "./element.ts";
import { counted } from "./format.ts";
import { outboxOf } from "./outbox.ts";
import { bar, failure, hint, panel } from "./parts.ts";
import { casePanel } from "./program.ts";
import { agreementPanels, raterForm, raterName } from "./raters.ts";
import { itemsOf, scoreForm } from "./score-form.ts";
import { get, latest } from "./server.ts";

const RETRY_MS = 1000;
/** A turn that comes up by itself takes answers only after this long without one: the hand was still on the last. */
const PAUSE_MS = 600;

function scoringView(opened: Labelling, changeRater: () => void): View {
  const { rater, sample } = opened;
  const items = itemsOf(opened);
  const node = el("div", "labeller");
  const [reading, form, progress] = [el("article", "detail"), el("div", ""), el("div", { role: "status" })];
  const [trouble, undoButton] = [el("div", "unsaved"), el("button", { className: "action", onclick: undo }, "Undo")];
  const secrecy = hint(
    "Agreement with the judge and other raters is hidden until you finish: it would tell their scores.",
  );
  /** What each answer replaced. */
  const replaced: RaterAnswer[] = [];
  let labelling = opened;
  /** One place past the sample is the agreement. */
  let [at, cursor] = [0, 0];
  let phase: "loading" | "pausing" | "open" = "loading";
  let timer: ReturnType<typeof setTimeout> | undefined;

  const outbox = outboxOf(opened, {
    saved(now) {
      labelling = now;
      if (outbox.waiting().length > 0) return;
      fill(trouble);
      if (at === sample.length) goTo(at);
      else drawProgress();
    },
    failed(error) {
      const kept = `Not saved yet: ${counted(outbox.waiting().length, "answer")}, which this browser keeps and sends again.`;
      fill(trouble, failure(`${kept} ${(error as Error).message}`));
    },
    isOpen: () => node.isConnected,
  });

  function answersTo(id: string | undefined, waiting = outbox.waiting()): RaterAnswer["value"][] {
    const label = labelling.labels.find((one) => one.id === id);
    return items.map(({ question }) => {
      const unsaved = waiting.find((answer) => answer.id === id && answer.question === question);
      if (unsaved) return unsaved.value;
      return label?.blank?.includes(question) ? "blank" : (label?.[question] ?? null);
    });
  }

  function placesToDo(): number[] {
    const waiting = outbox.waiting();
    return sample.flatMap((id, place) => (answersTo(id, waiting).includes(null) ? [place] : []));
  }

  function drawProgress(): void {
    const done = sample.length - placesToDo().length;
    const blanks = labelling.labels.flatMap(({ id, blank = [] }) => (sample.includes(id) ? blank : [])).length;
    const counts = `${done} labelled${blanks > 0 ? `, ${counted(blanks, "answer")} left blank` : ""}`;
    const place = at === sample.length ? "Finished" : `Turn ${at + 1} of ${sample.length}`;
    fill(progress, hint(`${place}, ${counts}`), bar(done / sample.length));
  }

  function draw(): void {
    drawProgress();
    const state = { given: answersTo(sample[at]), cursor, disabled: phase !== "open" };
    fill(form, at < sample.length && scoreForm(items, state, answer));
    secrecy.hidden = at === sample.length;
    form.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
    undoButton.disabled = replaced.length === 0;
  }

  function openAfter(wait: number): void {
    clearTimeout(timer);
    phase = wait > 0 ? "pausing" : "open";
    if (wait > 0) timer = setTimeout(() => openAfter(0), wait);
    draw();
  }

  function showLastReply(): void {
    reading.querySelector(".labelled .round:last-child .tutor")?.scrollIntoView({ block: "start" });
  }

  const show = latest<{ turn: BlindTurn | null; pause: number }>(
    ({ turn, pause }) => {
      if (!turn) return void fill(reading, el("h1", "", "You have labelled every turn"), agreementPanels(labelling));
      const talk = conversation(turn.turns, turn.kase);
      talk.classList.add("labelled");
      fill(reading, casePanel(turn.kase), talk);
      showLastReply();
      openAfter(pause);
    },
    (error) => {
      fill(reading, failure(error), hint("No score is taken until the turn is shown."));
      timer = setTimeout(() => node.isConnected && goTo(at, { pause: PAUSE_MS }), RETRY_MS);
    },
  );

  function goTo(place: number, { question, pause = 0 }: { question?: Criterion; pause?: number } = {}): void {
    const id = sample[place];
    if (id === undefined && (place !== sample.length || placesToDo().length > 0)) return;
    clearTimeout(timer);
    const first = question ? items.findIndex((item) => item.question === question) : answersTo(id).indexOf(null);
    [at, cursor, phase] = [place, Math.max(0, first), "loading"];
    draw();
    const loading = id === undefined ? Promise.resolve(null) : get<BlindTurn>("labels/turn", { id });
    void show(loading.then((turn) => ({ turn, pause })));
  }

  function point(index: number): void {
    if (items[index] !== undefined) cursor = index;
    draw();
  }

  function answer(key: string, index = cursor): void {
    const [id, item] = [sample[at], items[index]];
    const choice = item?.choices.find((one) => one.key === key);
    if (phase === "pausing") return void openAfter(PAUSE_MS);
    if (phase !== "open" || !id || !item || !choice) return;
    const before = answersTo(id);
    replaced.push({ rater, id, question: item.question, value: before[index] ?? null });
    outbox.add({ rater, id, question: item.question, value: choice.value });
    const unanswered = answersTo(id).flatMap((value, place) => (value === null ? [place] : []));
    if (unanswered.length > 0) return void point(unanswered.find((place) => place > index) ?? unanswered[0] ?? 0);
    if (before[index] !== null && index < items.length - 1) return void point(index + 1);
    const toDo = placesToDo();
    goTo(toDo.find((place) => place > at) ?? toDo[0] ?? sample.length, { pause: PAUSE_MS });
  }

  function undo(): void {
    const earlier = replaced.pop();
    if (!earlier) return;
    outbox.add(earlier);
    if (earlier.id === sample[at]) point(items.findIndex(({ question }) => question === earlier.question));
    else goTo(sample.indexOf(earlier.id), { question: earlier.question });
  }

  const change = el("button", { className: "action", onclick: changeRater }, "Change rater");
  const side = panel(
    `Scoring the last reply as ${raterName(rater)}`,
    ...[progress, form, trouble, el("div", "inline", undoButton, change)],
    hint("↑ ↓ choose a question, u undoes an answer, j and k change turns. Answers are saved as you go."),
    secrecy,
  );
  fill(node, reading, side);
  new ResizeObserver(showLastReply).observe(reading);
  goTo(placesToDo()[0] ?? sample.length);
  void outbox.send();
  const unlessHeld = (action: () => void) => (event: KeyboardEvent) => event.repeat || action();
  return {
    node,
    keys: {
      ...Object.fromEntries([..."012ynx"].map((key) => [key, unlessHeld(() => answer(key))])),
      u: unlessHeld(undo),
      ArrowDown: () => point(cursor + 1),
      ArrowUp: () => point(cursor - 1),
      j: () => goTo(at + 1),
      k: () => goTo(at - 1),
    },
  };
}

/** The name lasts as long as the tab and isn't in the address, so whoever gets the link is asked for their own. */
export function labellerView(): View {
  const view: View = { node: el("div", "whole"), refresh };
  let scored: Labelling | null = null;
  const fail = (error: unknown): void => fill(view.node, el("div", "sheet", failure(error)));

  function askName(labelling: Labelling): void {
    const isEmpty = labelling.sample.length === 0;
    const content = isEmpty ? el("p", "empty", "This evaluation has no turns to label.") : raterForm(labelling, open);
    fill(view.node, el("div", "sheet", content));
  }

  function score(labelling: Labelling): void {
    scored = labelling;
    sessionStorage.setItem("rater", labelling.rater);
    const { node, keys = {} } = scoringView(labelling, () => open(null));
    view.keys = keys;
    fill(view.node, node);
  }

  /** Only a new sample is worth losing one's place for. A request that fails is reported by the page's own poll. */
  async function refresh(): Promise<void> {
    const before = scored;
    const now = before && (await get<Labelling>("labels", { rater: before.rater }).catch(() => null));
    if (now && scored === before && String(now.sample) !== String(before.sample)) open(before.rater);
  }

  function open(rater: string | null): void {
    [view.keys, scored] = [{}, null];
    if (rater === null) sessionStorage.removeItem("rater");
    get<Labelling>("labels", { rater: rater ?? "" })
      .then((labelling) => (rater === null || labelling.sample.length === 0 ? askName(labelling) : score(labelling)))
      .catch((error) => {
        fail(error);
        setTimeout(() => view.node.isConnected && open(rater), RETRY_MS);
      });
  }

  open(sessionStorage.getItem("rater"));
  return view;
}
