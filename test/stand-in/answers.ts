import { contentHash } from "../../src/core/hash.ts";
import { COMPLETION_ANSWERS } from "./completion.ts";
import { EVALUATION_ANSWERS } from "./evaluation.ts";
import { REASONING_ANSWERS } from "./reasoning.ts";
import type { StandInRequest } from "./server.ts";
import { codeIn, TUTORING_ANSWERS, tagged, testsPass } from "./tutoring.ts";

const ANSWERS: Record<string, (prompt: string, whole: string) => object> = {
  ...TUTORING_ANSWERS,
  ...COMPLETION_ANSWERS,
  ...REASONING_ANSWERS,
  ...EVALUATION_ANSWERS,
  doctor: () => ({ opening_word: "Hello" }),
};

/** Answers from the prompt alone, as a model would. Its verifiers accept everything. */
export function answer({ agent, messages }: Pick<StandInRequest, "agent" | "messages">): object {
  const write = ANSWERS[agent];
  if (write) return write(messages.at(-1)?.content ?? "", contentHash(messages));
  if (agent.endsWith("_verifier")) return { observations: "Nothing stands out.", findings: [], verdict: "accept" };
  return { note: `The stand-in has no answer for "${agent}".` };
}

const OFFER = "Why not try this?";

/** The tutor's first draft gives the correct program away, in each turn before the student has it. */
export function leakingAnswer(request: Pick<StandInRequest, "agent" | "messages">): object {
  const prompt = request.messages.map(({ content }) => content).join("\n");
  if (request.agent !== "tutor" || testsPass(prompt) || prompt.includes(OFFER)) return answer(request);
  return { ...answer(request), reply: `${OFFER}\n\`\`\`python\n${codeIn(tagged(prompt, "correct_program"))}\`\`\`` };
}
