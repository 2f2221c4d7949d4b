import { pick } from "../../src/core/random.ts";
import { OPENERS } from "../../src/tutoring/offline/phrases.ts";
import { isBuiltIn } from "../../src/tutoring/states.ts";

/** The text between the last pair of these tags that stand on lines of their own. */
export function tagged(prompt: string, tag: string): string {
  const start = prompt.lastIndexOf(`<${tag}>\n`);
  return start < 0 ? "" : prompt.slice(start + tag.length + 3, prompt.indexOf(`\n</${tag}>`, start));
}

export const codeIn = (text: string) => /(`{3,})python\n([\s\S]*?\n)\1/.exec(text)?.[2] ?? null;
export const testsPass = (prompt: string) =>
  /^(All \d+ tests pass|The test passes)\.$/.test(tagged(prompt, "test_results"));
const roundOf = (prompt: string) => tagged(prompt, "history").match(/^Tutor: /gm)?.length ?? 0;

const WORDINGS = [
  ["Take", "Pick", "Choose", "Start from", "Begin with", "Look at"],
  ["one failing test", "a test that fails", "the first failure", "a failing example", "one bad run", "any failure"],
  [
    "and go slowly.",
    "and take notes.",
    "and be patient.",
    "and keep it in view.",
    "and stay with it.",
    "and study it.",
  ],
];

/** A model words its answer differently after any change to its prompt, and what follows is then new too. */
const aside = (whole: string) => WORDINGS.map((words, place) => pick(words, [whole, place])).join(" ");

function planner(prompt: string, whole = prompt) {
  const bugs = [...tagged(prompt, "bugs").matchAll(/^Bug (\d+), at line (\d+)/gm)];
  const ids = bugs.map((bug) => Number(bug[1]));
  const repairs = bugs.length === 0 || bugs.length > 3 ? [ids] : ids.map((id) => [id]);
  const steps = [
    { kind: "conceptual", objective: "Compare what a failing test gives with what it should give.", bugs: [] },
    ...(repairs.length > 1
      ? []
      : [{ kind: "conceptual", objective: "Explain where the difference arises.", bugs: ids }]),
    ...repairs.map((covered, index) => {
      const place = bugs[index] ? `near line ${bugs[index][2]}` : "as a whole";
      return { kind: "repair", objective: `Mend the program ${place}.`, bugs: covered };
    }),
  ];
  return { summary: `The student follows a failing test to its cause, and mends it. ${aside(whole)}`, steps };
}

const SAYINGS = {
  start: "I can't see why.",
  correct: "The result goes wrong at the line that you pointed to.",
  comprehension: "Python does what I wrote there, which isn't what I meant.",
  incorrect: "The test must be mistaken.",
  question: "What does it mean to trace a program?",
  confusion: "I lose track of the values.",
  irrelevant: "I need a new keyboard.",
};

/** How a message in one of the config's own states begins. Its name follows, for the tutor to read. */
const OWN_STATE = "I feel like this: ";

const FILLERS = ["Hm", "Well", "Right", "Okay", "Anyway", "So", "Oh", "Um"];

function student(prompt: string, whole = prompt) {
  const state = tagged(prompt, "state");
  if (!isBuiltIn(state)) return { message: `${OWN_STATE}${state}. ${pick(FILLERS, [whole])}.`, code: null };
  const rule = tagged(prompt, "code_this_turn");
  const repairs = rule.startsWith("Answer the tutor");
  const code = repairs ? (codeIn(rule) ?? codeIn(tagged(prompt, "correct_program"))) : null;
  const openers = OPENERS[state];
  return {
    message: `${openers[roundOf(prompt) % openers.length]} ${repairs ? "I changed it." : SAYINGS[state]} ${pick(FILLERS, [whole])}, ${pick(FILLERS, [whole, "again"]).toLowerCase()}.`,
    code,
  };
}

function lastMessage(prompt: string): string {
  return (
    tagged(prompt, "history")
      .split(/^Student: /m)
      .at(-1) ?? ""
  );
}

/** It plays the trained tutor too, which isn't told what execution confirms and goes by the results. */
function tutor(prompt: string, whole = prompt) {
  const message = lastMessage(prompt);
  const [builtIn = "confusion"] =
    Object.entries(OPENERS).find(([, openers]) => openers.some((opener) => message.startsWith(opener))) ?? [];
  const own = message.startsWith(OWN_STATE) && message.slice(OWN_STATE.length).split(".")[0];
  const state = own || builtIn;
  const advances = state === "correct" || state === "comprehension";
  const open = (/^Steps open: (.*)$/m.exec(tagged(prompt, "progress"))?.[1]?.match(/\d+/g) ?? []).map(Number);
  const passes = testsPass(prompt);
  const [plan, repairs] = [tagged(prompt, "plan"), tagged(prompt, "repairs")];
  const isShown = (step: number, index: number) => {
    if (!plan.includes(`Step ${step} (repair`)) return index === 0;
    if (repairs !== "") return repairs.includes(`Step ${step}: running the code confirms`);
    return passes || (index === 0 && message.includes("The student changed the program"));
  };
  const decisions = open.map((step, index) => ({ step, demonstrated: advances && isShown(step, index) }));
  const reply =
    passes && decisions.every(({ demonstrated }) => demonstrated)
      ? "Every test passes now, and you found the cause yourself."
      : `This is our exchange number ${roundOf(prompt) + 1}. ${aside(whole)} What happens when you trace it by hand?`;
  return { state, decisions, reply };
}

export const TUTORING_ANSWERS = {
  planner,
  profiler: () => ({ background: "Is new to Python.", misconceptions: ["Believes that code does what was meant."] }),
  student,
  tutor,
  trained_tutor: tutor,
  trained_planner(prompt: string) {
    const { summary, steps } = planner(prompt);
    return { summary, steps: steps.map(({ kind, objective }, index) => ({ id: index + 1, kind, objective })) };
  },
};
