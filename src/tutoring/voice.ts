// The language and the house style. They are added to whichever templates are in use, so no prompt has to be copied.

import { addendumKey, type Templates } from "../engine/prompts.ts";
import type { TutoringSettings } from "./settings.ts";

type Voice = Pick<TutoringSettings, "language" | "style">;

const LANGUAGE_TAG = /^[a-z]{2,3}([-_][a-z\d]{2,8})*$/i;

/** "es" is Spanish, and "pt-BR" Brazilian Portuguese. Whatever is no known tag is taken for a name. */
export function languageName(language: string): string {
  if (!LANGUAGE_TAG.test(language)) return language;
  try {
    const names = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
    return names.of(language.replaceAll("_", "-")) ?? language;
  } catch {
    return language;
  }
}

export function isEnglish(language: string): boolean {
  return /\benglish\b/i.test(languageName(language));
}

const AS_THEY_ARE =
  "Code, its names and output, error messages, the JSON's keys and its fixed values, such as a state or a kind, stay as they are.";

const writing = (what: string, more = "") => {
  return (language: string): string =>
    `Write ${what} in ${language}, as a native speaker would, whatever the language of the problem or of these instructions.${more} ${AS_THEY_ARE}`;
};
const checking = (what: string) => {
  return (language: string): string =>
    `${what} must be in ${language}, but for code, output and error messages. Reject it if it isn't. Every other rule holds in that language as it does in English.`;
};

const tutorsReply = writing(
  "the reply",
  " End a question with a question mark, even where the language can do without.",
);
const plansProse = writing("the summary and the objectives");

const LANGUAGE_RULES: Record<string, (language: string) => string> = {
  planner: plansProse,
  trained_planner: plansProse,
  plan_verifier: checking("The plan"),
  profiler: writing("the background and the misconceptions"),
  student: writing("the message"),
  student_verifier: checking("The student's message"),
  tutor: tutorsReply,
  trained_tutor: tutorsReply,
  general_tutor: tutorsReply,
  tutor_verifier: checking("The tutor's reply"),
};

const FOLLOW = "Follow it in your reply. It overrides the above on tone, wording and length, and on nothing else.";

const STYLE_RULES: Record<string, string> = {
  tutor: FOLLOW,
  trained_tutor: FOLLOW,
  general_tutor: FOLLOW,
  tutor_verifier: "The tutor was told to follow it. Reject a reply that plainly breaks it, and none for keeping to it.",
  student: "It is for the tutor. Follow only what it says of students, or of spelling and dialect.",
};

/** The templates, with what the language and the style add to each one's instructions. */
export function withVoice(templates: Templates, { language, style }: Voice): Templates {
  const addenda = Object.entries(LANGUAGE_RULES).flatMap(([name, rule]) => {
    const sections = [
      ...(language ? [`# Language\n\n${rule(languageName(language))}`] : []),
      ...(style && STYLE_RULES[name] ? [`# House style\n\n${STYLE_RULES[name]}\n\n${style}`] : []),
    ];
    return sections.length === 0 ? [] : [[addendumKey(name), sections.join("\n\n")]];
  });
  return { ...templates, ...Object.fromEntries(addenda) };
}
