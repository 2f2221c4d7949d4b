import type { MixAnswer, MixQuestion } from "../mixing.ts";
import type { Status } from "../routes.ts";
import { el, fill, type View } from "./element.ts";
import { action, checkbox, slider } from "./fields.ts";
import { type Editor, learnerPanels } from "./learner-editor.ts";
import { failure, hint, panel } from "./parts.ts";
import { prediction } from "./prediction.ts";
import { post } from "./server.ts";

const STEPS = 5;
const MOST_ROUNDS = 200;

/** The page's link has no query, and a visit to another page mustn't lose the design. */
let lastQuery = "";

function questionOf({ tutoring, run }: Status): MixQuestion {
  const { states, variants, draw, transitions, max_stall, recover, max_rounds, regenerations } = tutoring;
  const learners = { states, variants, draw, transitions, max_stall, recover, max_rounds, regenerations };
  return { ...learners, steps: run?.isMeasurable ? null : STEPS, calibrate: false };
}

function limitsPanel(asked: MixQuestion, isMeasurable: boolean, adjust: (change: Partial<MixQuestion>) => void): Node {
  const { max_rounds, regenerations, max_stall, steps, calibrate } = asked;
  let assumed = steps ?? STEPS;
  const stepsSlider = slider("Plan steps", { value: assumed, min: 1, max: 20 }, (to) => {
    assumed = to;
    adjust({ steps: to });
  }).node;
  stepsSlider.hidden = steps === null;
  function measure(isMeasured: boolean): void {
    stepsSlider.hidden = isMeasured;
    adjust({ steps: isMeasured ? null : assumed });
  }
  const stall = { value: max_stall ?? 0, min: 0, max: Math.max(10, max_stall ?? 0) };
  return panel(
    "The run",
    slider("Round cap", { value: max_rounds, min: 2, max: MOST_ROUNDS }, (to) => adjust({ max_rounds: to })).node,
    slider("Regenerations", { value: regenerations, min: 0, max: 20 }, (to) => adjust({ regenerations: to })).node,
    slider("Stall limit, or 0 for none", stall, (to) => adjust({ max_stall: to || null })).node,
    checkbox("Use the rates measured in this run", steps === null, measure, !isMeasurable),
    stepsSlider,
    checkbox("Calibrate to reach the requested mix", calibrate, (to) => adjust({ calibrate: to })),
  );
}

function configPanel(config: HTMLElement): Node {
  const copy = action("Copy", async () => {
    const copied = navigator.clipboard.writeText(config.textContent ?? "").then(() => "Copied");
    copy.textContent = await copied.catch(() => "The browser refused: select the text");
  });
  copy.onblur = () => fill(copy, "Copy");
  return panel("The config for generate --config", copy, config);
}

/** Whatever differs from the run's own settings is kept in the address, each as JSON under its name. */
export function mixerView(status: Status): View {
  const usual = questionOf(status);
  const [controls, result, config] = [el("div", "stack"), el("div", "stack"), el("pre", "config")];
  const [extras, node] = [el("div", "stack"), el("div", "sheet")];
  const { variant = "", ...changed } = Object.fromEntries(
    new URLSearchParams(location.hash.split("?")[1] ?? lastQuery),
  );
  let [asked, name, isAsking] = [usual, variant, false];

  function remember(): void {
    const differing = (Object.keys(asked) as (keyof MixQuestion)[])
      .map((key) => [key, JSON.stringify(asked[key])] as [keyof MixQuestion, string])
      .filter(([key, text]) => text !== JSON.stringify(usual[key]));
    lastQuery = String(new URLSearchParams([["variant", name], ...differing]));
    if (node.isConnected) history.replaceState(null, "", `#mix?${lastQuery}`);
  }

  /** One question at a time, since a drag makes more of them than the server can calibrate. */
  async function ask(): Promise<void> {
    if (isAsking) return;
    isAsking = true;
    const sent = asked;
    const answer = await post<MixAnswer>("mix", sent).catch((error: Error) => error);
    isAsking = false;
    if (sent !== asked) return ask();
    const setRoundCap = (max_rounds: number): void => replace({ max_rounds });
    fill(result, answer instanceof Error ? failure(answer) : prediction(answer, name, setRoundCap));
    fill(config, !(answer instanceof Error) && answer.config);
  }

  function adjust(change: Partial<MixQuestion>): void {
    asked = { ...asked, ...change };
    remember();
    void ask();
  }

  function replace(change: Partial<MixQuestion>, chosen = name): void {
    const names = Object.keys(change.variants ?? asked.variants);
    name = names.includes(chosen) ? chosen : (names[0] as string);
    adjust(change);
    const [learner, ...further] = learnerPanels(name, editor);
    const reset = action("Start again", () => replace(usual));
    const note = el("div", "inline", hint("The address holds your design, to bookmark or send."), reset);
    const focused = document.activeElement?.ariaLabel;
    fill(controls, learner, limitsPanel(asked, status.run?.isMeasurable ?? false, adjust));
    fill(extras, further, note);
    [...node.querySelectorAll("select")].find(({ ariaLabel }) => ariaLabel === focused)?.focus();
  }

  async function propose(change: Partial<MixQuestion>, chosen?: string): Promise<void> {
    // Only its validity is in question, so nothing slow is asked for.
    const { steps, calibrate } = { ...asked, ...change };
    const checked = await post<MixAnswer>("mix", { ...asked, ...change, steps: steps ?? STEPS, calibrate: false });
    const isMeasured = steps === null && usual.steps === null;
    replace({ ...checked.asked, ...(isMeasured && { steps }), calibrate: calibrate === true }, chosen);
  }

  const editor: Editor = { design: () => asked, adjust, replace, propose };

  async function open(): Promise<void> {
    const page = el("div", "mixer", controls, el("div", "stack outcome", result, configPanel(config)), extras);
    try {
      await propose(Object.fromEntries(Object.entries(changed).map(([key, text]) => [key, JSON.parse(text)])));
      fill(node, page);
    } catch (error) {
      const reset = action("Start again", () => {
        replace(usual);
        fill(node, page);
      });
      fill(node, failure(`The design in the address can't be opened. ${(error as Error).message}`), reset);
    }
  }

  void open();
  return { node };
}
