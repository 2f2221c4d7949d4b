import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { maxBy } from "es-toolkit";
import type { Question } from "../endpoints/index.ts";
import { answer } from "./answers.ts";

const PROMPTS = join(import.meta.dirname, "../../prompts");

/** Each agent's template, as the stretches of text between its placeholders. */
const TEMPLATES = readdirSync(PROMPTS)
  .filter((file) => file.endsWith(".md") && file !== "regeneration.md")
  .map((file) => ({
    agent: basename(file, ".md"),
    phrases: readFileSync(join(PROMPTS, file), "utf8")
      .split(/\n|\{\{.*?\}\}/)
      .filter((phrase) => phrase.length >= 30),
  }));

/** Anthropic's schemas have no name and the verifiers share one, so the agent is told from its instructions. */
function agentOf({ messages }: Question): string {
  const text = messages.map(({ content }) => content).join("\n");
  const fit = (phrases: string[]) => phrases.reduce((sum, phrase) => sum + (text.includes(phrase) ? 1 : -1), 0);
  return maxBy(TEMPLATES, ({ phrases }) => fit(phrases))?.agent ?? "";
}

/** The stand-in's answers, for the endpoints in test/endpoints. */
export const answerQuestion = (question: Question): object =>
  answer({ agent: question.name || agentOf(question), messages: question.messages });
