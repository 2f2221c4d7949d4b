import { describe, expect, test } from "vitest";
import { dialogueVerifier } from "../../agents/dialogue-verifier.ts";
import { schemaOf } from "../../src/models/output.ts";
import { openingState } from "../../src/tutoring/dialogue-state.ts";
import { drawAhead, firstReleaseState } from "../../src/tutoring/draws.ts";
import { PAPER_VARIANTS } from "../../src/tutoring/settings.ts";
import { advances } from "../../src/tutoring/states.ts";
import { dialogueTask } from "../../src/tutoring/tasks.ts";
import { averageCase, mixOf, PLAN, taskContextOf } from "./rig.ts";

const kase = await averageCase();
const profile = { background: "Is new to Python.", misconceptions: ["Believes in luck."] };
const converse = (context, { rounds = 14, recover = true, ...input } = {}) =>
  dialogueTask.run(
    "d",
    {
      ...{ case: kase, plan: PLAN, profile, mix: mixOf({ correct: 1 }) },
      ...{ settings: { max_rounds: rounds, attempts: 4 }, pacing: { max_stall: null, recover }, ...input },
    },
    context,
  );
const callsOf = (context, agent) => context.requests.filter((request) => request.agent === agent);
const placesOf = (context, agent) => callsOf(context, agent).map(({ attempt }) => attempt.split("/", 2).join("/"));
const promptOf = (request) => request.messages.map(({ content }) => content).join("\n");
const refusal = { observations: "", findings: ["It is muddled."], verdict: "reject" };

describe("the draws", () => {
  const drawn = (seed, maxStall, recover) => {
    const learner = { mix: PAPER_VARIANTS.persistent, transitions: {}, maxStall };
    return drawAhead(openingState(kase, PLAN), [], 1, { learner, seed, item: "d", maxRounds: 12, recover });
  };
  const seeds = Array.from({ length: 200 }, (_, seed) => seed);

  test("that are played hold enough advancing turns, and stall no longer than the limit", () => {
    const patterns = seeds.map((seed) =>
      drawn(seed, 3, true).at(-1).states.slice(1).map(advances).map(Number).join(""),
    );
    for (const pattern of patterns) expect(pattern).toMatch(/^(?!.*0000)(0*1){4}/);
    expect(patterns.some((pattern) => pattern.includes("000"))).toBe(true);
  });

  test("of the published method are the first release's", () => {
    for (const seed of seeds) {
      const [{ states }, ...others] = drawn(seed, null, false);
      const place = { seed, item: "d", attempt: 1 };
      const released = states.map((_, at) => firstReleaseState(PAPER_VARIANTS.persistent, { ...place, round: at + 1 }));
      expect([states, others]).toEqual([released, []]);
    }
  });
});

describe("no call goes to a doomed attempt", () => {
  test("of a learner who almost never advances", async () => {
    const context = taskContextOf({});
    const { value, rejected } = (await converse(context, { mix: mixOf({ correct: 1e-6, confusion: 1 }), rounds: 7 }))
      .value;
    expect([rejected, value.draws.map(({ redrawn }) => redrawn)]).toEqual([[], [false, true]]);
    expect(callsOf(context, "student")).toHaveLength(value.turns.length);
  });

  test("that falls behind on the way", async () => {
    const withholds = ({ attempt }, usual) =>
      attempt.startsWith("1/2/")
        ? { ...usual(), decisions: usual().decisions.map(({ step }) => ({ step, demonstrated: false })) }
        : undefined;
    const context = taskContextOf({ tutor: withholds });
    const transitions = { start: mixOf({ correct: 1 }) };
    const input = { mix: mixOf({ correct: 1e-6, confusion: 1 }), transitions, rounds: 7 };
    const { value, rejected } = (await converse(context, input)).value;
    expect([rejected, value.draws.at(-1)]).toMatchObject([[], { round: 3, needed: 4, redrawn: true }]);
  });

  test("whose plan is longer than the cap", async () => {
    const context = taskContextOf({});
    expect(await converse(context, { rounds: 4 })).toMatchObject({ status: "rejected", check: "round_cap" });
    expect(context.requests).toEqual([]);
  });
});

describe("an attempt goes back", () => {
  const faulting = (turn) => ({
    dialogue_verifier: ({ attempt }) => (attempt.startsWith("dialogue/1/") ? { ...refusal, ...turn } : undefined),
  });

  test("to a turn that used up its drafts", async () => {
    const context = taskContextOf({
      tutor_verifier: ({ attempt }) => (attempt.startsWith("1/3/") ? refusal : undefined),
    });
    const { value, rejected, provenance } = (await converse(context)).value;
    expect(placesOf(context, "student")).toEqual(["1/1", "1/2", "1/3", "2/3", "2/4", "2/5"]);
    expect(value.turns.slice(0, 2)).toEqual(JSON.parse(rejected[0].text).turns);
    expect(provenance.drafts).toBe(5 * 2 + 4);
  });

  test.each([
    [{ turn: 4 }, true, ["2/4", "2/5"]],
    [{ turn: 1 }, true, ["2/1", "2/2", "2/3", "2/4", "2/5"]],
    [{ turn: 9 }, true, ["1/1", "2/2", "2/3", "2/4", "2/5"]],
    [{}, true, ["1/1", "2/2", "2/3", "2/4", "2/5"]],
    [{ turn: 4 }, false, ["1/1", "2/2", "2/3", "2/4", "2/5"]],
  ])("as its verifier says with %j, where recover is %s", async (turn, recover, places) => {
    const context = taskContextOf(faulting(turn));
    expect((await converse(context, { recover })).value.value.turns).toHaveLength(5);
    expect(placesOf(context, "student").slice(5)).toEqual(places);
    const told = callsOf(context, "student").map((request) => promptOf(request).includes("It is muddled."));
    expect(told.slice(5)).toEqual(places.map((place) => place.startsWith("2/")));
  });

  test("by a field that a strict endpoint is told to give", () => {
    expect(schemaOf(dialogueVerifier.output).json).toMatchObject({ required: expect.arrayContaining(["turn"]) });
  });
});

test("a config's own state reaches every prompt of a dialogue, and the tutor may answer with it", async () => {
  const context = taskContextOf({});
  const states = { sulky: { description: "Sulks.", tutor_action: "Cheer them up." } };
  const { turns } = (await converse(context, { states, transitions: { start: mixOf({ sulky: 1 }) } })).value.value;
  expect(turns[1]).toMatchObject({ state: "sulky", predicted_state: "sulky", demonstrated: [] });
  for (const request of context.requests) {
    expect(promptOf(request)).toContain("`sulky`: Sulks.");
    expect(promptOf(request).includes("Cheer them up.")).toBe(!request.agent.startsWith("student"));
  }
});
