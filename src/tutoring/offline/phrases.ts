import { isBuiltIn, type OwnStates, type State } from "../states.ts";

/** How the offline student begins a message in each state. */
export const OPENERS = {
  start: [
    "Hi, my program isn't passing its tests.",
    "Hello, could you help me with my program?",
    "I'm stuck on this exercise.",
  ],
  correct: ["Okay, I checked.", "I went through it.", "Right, I had a look."],
  comprehension: ["Oh, I see why now.", "I think I understand it now.", "That makes sense to me now."],
  incorrect: ["I'm fairly sure about this.", "I think I know.", "Here's my guess."],
  question: ["Can I ask something first?", "Quick question.", "Before I answer, one thing."],
  confusion: ["Sorry, I'm lost.", "I'm confused.", "I don't really follow."],
  irrelevant: ["By the way,", "This is off topic, but", "Random thought:"],
};

export function openersFor(state: State): readonly string[] {
  return isBuiltIn(state) ? OPENERS[state] : ["Hold on.", "Just a moment.", "Look."];
}

/** The offline cast can't act out a description, so it gives it as a stage direction. */
export function stageDirection(states: OwnStates, state: State, part: keyof OwnStates[State]): string | undefined {
  const own = states[state];
  return own && `(${own[part].replaceAll(/[?？]/g, "")})`;
}

export const ASIDES = [
  "is Python really named after a comedy show?",
  "I've been thinking of getting a new keyboard.",
  "I have a maths exam tomorrow and haven't started revising.",
  "my friend says that I should learn JavaScript next.",
  "I just switched my editor to a dark theme.",
  "I skipped lunch and can't stop thinking about pizza.",
];

/** Questions that suit any program, with the tutor's answers. */
export const QUERIES: readonly [string, string][] = [
  [
    "What does it mean to trace a program?",
    "It means following it line by line on paper, noting each value as it changes.",
  ],
  ["Could the test itself be wrong?", "It is worth checking, but this one follows from the task."],
  [
    "Is it all right to add a print to look at the values?",
    "That is a good way to check, as long as you take it out afterwards.",
  ],
  [
    "Should I look at all the tests or just one?",
    "One failing test is enough to start with, and the smaller the better.",
  ],
];

/** Wrong ideas for a repair that need no code, with what the tutor says to each. */
export const WRONG_REPAIRS: readonly [string, string][] = [
  [
    "I can leave that part alone and adjust the result at the very end.",
    "That would hide the symptom and leave its cause in place.",
  ],
  [
    "Giving my variables better names should sort it out.",
    "Better names help a reader, but Python would do exactly the same.",
  ],
  [
    "I can add an `if` that handles just the failing test.",
    "Then the next input of the same sort would fail in the same way.",
  ],
];

export const NUDGES = ["", "Have another go.", "Take your time."];

const TUTOR_LEADS = {
  start: ["Let's see.", "Let's find out.", "We'll find it."],
  correct: ["That's right.", "Yes, that's it.", "Good."],
  comprehension: ["Well explained.", "Yes, that's why.", "Exactly."],
  incorrect: ["Not quite.", "Not so.", "Let's check that."],
  question: ["Good question.", "Fair question.", "Worth asking."],
  confusion: ["No problem.", "That's all right.", "Let's slow down."],
  irrelevant: ["Later, perhaps.", "That can wait.", "Back to the program."],
};

export function leadsFor(state: State): readonly string[] {
  return isBuiltIn(state) ? TUTOR_LEADS[state] : ["I hear you.", "I understand.", "Thanks for telling me."];
}

/** Values longer than this are not read out. */
export const VALUE_LENGTH = 50;

export function times(count: number): string {
  return count === 1 ? "once" : count === 2 ? "twice" : `${count} times`;
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function listed(items: readonly string[]): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
}
