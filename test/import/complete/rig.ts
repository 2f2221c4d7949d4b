import { onTestFinished } from "vitest";
import { silentLog } from "../../../src/core/log.ts";
import { createAgentRunner } from "../../../src/engine/agents.ts";
import { loadTemplates } from "../../../src/engine/prompts.ts";
import { createRunner } from "../../../src/engine/runner.ts";
import { draftOf } from "../../../src/inputs/readers/found.ts";
import { openModels } from "../../../src/models/open.ts";
import { ModelSettings } from "../../../src/models/settings.ts";
import { BUILT_IN_CHECKS, PROMPTS } from "../../../src/registry.ts";
import { openStore } from "../../../src/store/sqlite.ts";
import { startStandIn } from "../../stand-in/server.ts";

export const call = (input: string, expected: string) => ({ kind: "call" as const, input, expected });
export const draft = (fields) => draftOf({ id: "case", place: "cases.jsonl:1", ...fields });
export const originsOf = (kase) => Object.fromEntries(kase.origins.map(({ name, value }) => [name, value]));

/** A runner on a store in memory. With `answers`, a model gives each agent's in turn, and then repeats its last. */
export async function workbench(sandbox, { answers = undefined, seed = 0 } = {}) {
  const store = await openStore(":memory:");
  const answer = ({ agent }) => (answers[agent].length > 1 ? answers[agent].shift() : answers[agent][0]);
  const server = answers && (await startStandIn({ answer, record: true }));
  onTestFinished(async () => {
    await server?.close();
    await store.close();
  });
  const settings = ModelSettings.parse(server ? { model: { name: "small", base_url: server.url } } : {});
  const models = openModels({ settings, store, concurrency: 4, budget: null, log: silentLog });
  const agents = createAgentRunner(models, loadTemplates(PROMPTS), seed);
  const runner = createRunner({
    store,
    context: { agents, checks: BUILT_IN_CHECKS, modes: {}, sandbox: async () => sandbox },
    log: silentLog,
  });
  const prompts = (agent: string) =>
    server.requests.filter((request) => request.agent === agent).map(({ messages }) => messages.at(-1).content);
  return { runner, store, models, prompts };
}
