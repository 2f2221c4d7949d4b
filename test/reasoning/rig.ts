import { checkAnswer } from "../../src/commands/verify/answers.ts";
import { createAgentRunner } from "../../src/engine/agents.ts";
import { newerRules, rulesOf } from "../../src/engine/fingerprint.ts";
import { loadTemplates } from "../../src/engine/prompts.ts";
import { replyOf } from "../../src/models/output.ts";
import { answerInput, answerTask } from "../../src/reasoning/answer-task.ts";
import { NO_FORMULAS } from "../../src/reasoning/physics/formula-schema.ts";
import { canonicalProblem } from "../../src/reasoning/problem.ts";
import { ReasoningSettings } from "../../src/reasoning/settings.ts";
import { BUILT_IN_CHECKS } from "../../src/registry.ts";

export const templates = loadTemplates([]);
export const settings = ReasoningSettings.parse({});

export const owls = canonicalProblem({
  id: "owls",
  premises: ["Owls hunt.", "Hunters are quiet.", "Pip is an owl.", "Rex barks."],
  premises_fol: ["∀x (Owl(x) → Hunts(x))", "∀x (Hunts(x) → Quiet(x))", "Owl(pip)", "Barks(rex)"],
  question: "Is Pip quiet?",
  question_fol: "Quiet(pip)",
  answer: "yes",
  gold_premises: [1, 2, 3],
});

export const owlSolution = {
  answer: "yes",
  unit: "",
  premises: [1, 2, 3],
  explanation: "Pip is an owl, so he hunts, and hunters are quiet. The answer is yes.",
  trace: ["1, 3 ⊢ Hunts(pip)", "1, 2, 3 ⊢ Quiet(pip)"],
};

export const charge = canonicalProblem({
  id: "charge",
  question: "A 33 µF capacitor is charged to 10 V. Find its charge.",
  answer: "330",
  unit: "µC",
});

export const chargeSolution = {
  answer: "330",
  unit: "µC",
  premises: [],
  explanation: "Charge is capacitance times voltage, which gives 330 µC.",
  trace: ["Q = C * V = (33 µF) * (10 V) = 330 µC"],
};

export const ACCEPT = { observations: "", findings: [], verdict: "accept" };

/**
 * Runs the answer task. With a script, a model gives those replies in turn, and the last one from then on. The verifier
 * has `rulings` in the same way. `requests` are the writers', and `asked` names the agent of every call.
 */
export async function teach(problem, script = [], overrides = {}, modes = {}, more = {}) {
  const { rulings = [ACCEPT], checks = BUILT_IN_CHECKS } = more;
  const [requests, judged, asked] = [[], [], []];
  const models = {
    identity: () => (script.length > 0 ? { label: "scripted", fingerprint: "scripted" } : null),
    async complete({ agent, attempt, messages, output }) {
      const [seen, replies] = agent === "explanation_verifier" ? [judged, rulings] : [requests, script];
      asked.push(agent);
      seen.push({ agent, attempt, text: messages.map(({ content }) => content).join("\n") });
      const value = replies[Math.min(seen.length, replies.length) - 1];
      return replyOf({ text: typeof value === "string" ? value : JSON.stringify(value), finish: "stop" }, output);
    },
  };
  const context = { agents: createAgentRunner(models, templates, 0), checks, modes };
  const outcome = await answerTask.run(
    problem.id,
    answerInput(problem, { ...settings, ...overrides }, NO_FORMULAS),
    context,
  );
  const rules = newerRules({ kind: answerTask.kind, rules: rulesOf(answerTask, context) });
  return { outcome, requests, judged, asked, row: outcome.value && { ...outcome.value, split: "train", rules } };
}

const rows = new Map();

/** The offline row of a problem, made once. */
export async function derived(problem) {
  if (!rows.has(problem)) rows.set(problem, (await teach(problem)).row);
  return rows.get(problem);
}

/** What `verify` finds in a row. */
export async function disagreementsIn(problem, row, overrides = {}) {
  const found = [];
  const findings = { disagree: (check, message) => found.push({ check, message }), remark() {} };
  const manifest = {
    checks: {},
    check_list: BUILT_IN_CHECKS,
    task_versions: { answer: answerTask.version },
    formulas: NO_FORMULAS,
    settings: { reasoning: { ...settings, ...overrides } },
  };
  await checkAnswer(row, { ...problem, split: row.split }, { manifest, checks: BUILT_IN_CHECKS }, findings);
  return found;
}
