import { describe, expect, test } from "vitest";
import { converse } from "../../src/commands/tutor/conversation.ts";
import { checkRound } from "../../src/commands/verify/turns.ts";
import { tutorUnderTest } from "../../src/evaluation/tutors.ts";
import { BUILT_IN_CHECKS } from "../../src/registry.ts";
import { openingState, replay } from "../../src/tutoring/dialogue-state.ts";
import { TutoringSettings } from "../../src/tutoring/settings.ts";
import { dialogueTask } from "../../src/tutoring/tasks.ts";
import { tutoringRecords } from "../../src/tutoring/training-records.ts";
import { sharedSandbox } from "../shared-sandbox.ts";
import { averageCase, mixOf, PLAN, taskContextOf, templates } from "./rig.ts";

const kase = await averageCase();
const profile = { background: "New.", misconceptions: ["None."] };

const IN_WORDS = "Empieza la suma en cero. ¿Qué sale?";
const FALSE = "Con un cuatro tu función da nueve. ¿Por qué?";
const VAGUE = "Mira bien la suma. ¿Qué sale?";
const TRUE = "Con un cuatro tu función da cinco. ¿Por qué?";
const EDIT = { quote: "Empieza la suma en cero", before: "    total = 1", after: "    total = 0" };
const gives = (quote, value) => ({ values: [{ quote, expression: "average([4])", value, program: "latest" }] });
const READINGS = {
  [IN_WORDS]: { edits: [EDIT] },
  [FALSE]: gives("da nueve", "9"),
  [VAGUE]: { findings: ["It is vague."], verdict: "reject" },
  // The verifier knows the fix, and here writes it down though the reply doesn't state it.
  [TRUE]: { ...gives("da cinco", "5"), edits: [EDIT] },
};

/** A tutor whose first drafts are these, and a verifier that accepts all but the vague one. */
function saying(agent, drafts, modes = {}) {
  const left = [...drafts];
  const verifier = ({ messages }) => {
    const draft = messages.at(-1).content.split("<turn_to_check>")[1];
    const reading = Object.entries(READINGS).find(([reply]) => draft.includes(reply))?.[1];
    return { observations: "", findings: [], verdict: "accept", ...reading };
  };
  const tutor = (_, usual) => ({ ...usual(), ...(left.length > 0 && { reply: left.shift() }) });
  return taskContextOf({ [agent]: tutor, tutor_verifier: verifier }, modes);
}

async function turnsOf(context) {
  const input = {
    case: kase,
    plan: PLAN,
    profile,
    mix: mixOf({ correct: 1 }),
    settings: { max_rounds: 14, attempts: 4 },
  };
  const { value } = await dialogueTask.run("d", input, context);
  return { id: "d", plan: PLAN, profile, turns: value.value.turns, provenance: value.provenance };
}

const dialogue = await turnsOf(saying("tutor", [IN_WORDS, FALSE, VAGUE, TRUE]));
const rules = BUILT_IN_CHECKS.map(({ name, version }) => ({ name: `${name} check`, value: String(version) }));

describe("what the verifier writes down", () => {
  test("is run, overrules its acceptance, and is kept in the turn", () => {
    const [{ rejected_tutor, claims }] = dialogue.turns;
    expect(rejected_tutor.map(({ findings }) => findings[0].check)).toEqual([
      "no_leak",
      "no_false_statement",
      "tutor_verifier",
    ]);
    expect(claims).toMatchObject({ edits: [], values: [{ expression: "average([4])", actual: "5", holds: true }] });
  });

  test("refuses nothing when its checks are off", async () => {
    const { turns } = await turnsOf(saying("tutor", [IN_WORDS], { no_leak: "off", no_false_statement: "off" }));
    expect(turns[0]).toMatchObject({ tutor: IN_WORDS, claims: { edits: [], values: [] } });
  });

  test("is run again by verify", async () => {
    async function disagreements(turn) {
      const found = [];
      const [round] = replay(kase, { plan: PLAN, turns: [turn] });
      const checking = {
        rerunner: { sandbox: await sharedSandbox(), exact: null },
        manifest: { checks: {} },
        checks: BUILT_IN_CHECKS,
      };
      await checkRound(round, { ...dialogue, rules }, checking, { disagree: (name) => found.push(name), remark() {} });
      return found;
    }
    const [turn] = dialogue.turns;
    const claims = { edits: [], values: [{ ...turn.claims.values[0], value: "9" }] };
    expect(await disagreements(turn)).toEqual([]);
    expect(await disagreements({ ...turn, claims })).toEqual(["claims", "no_false_statement"]);
  });
});

test("only a confirmed fault makes a preference pair, but a released row keeps its pairs", () => {
  const settings = { templates, checks: BUILT_IN_CHECKS, settings: TutoringSettings.parse({}) };
  const worse = (row) =>
    tutoringRecords(kase, row, settings).preference.map(({ rejected }) => JSON.parse(rejected[0].content).reply);
  expect(worse({ ...dialogue, rules })).toEqual([IN_WORDS, FALSE]);
  expect(worse(dialogue)).toEqual([IN_WORDS, FALSE, VAGUE]);
});

describe("the live tutor", () => {
  async function shown(drafts, asksVerifier = false) {
    const [events, context] = [[], saying("trained_tutor", drafts)];
    const testedTutor = tutorUnderTest("m", { model: "m", plans: "verified" });
    const lesson = { testedTutor, context, asksVerifier, onEvent: (event) => events.push(event) };
    await converse(openingState(kase, PLAN), [{ message: "Help." }], lesson);
    return { events, requests: context.requests };
  }
  const LEAK = "Just write `return total / len(xs)`. Done?";

  test("is told what was wrong, and the student sees only the sound reply", async () => {
    const { events, requests } = await shown([LEAK, "`average([4]) == 9`. Why?", TRUE]);
    expect(events).toEqual([{ kind: "reply", reply: TRUE }]);
    expect(requests.map(({ messages }) => /it gives `5`/.test(messages.at(-1).content))).toEqual([false, false, true]);
  });

  test("hands over nothing when every draft leaks", async () => {
    const { events } = await shown(Array(9).fill(LEAK));
    expect(events).toEqual([{ kind: "unanswered", reason: expect.not.stringContaining("total") }]);
  });

  test("has a fix in words run, where the config names a verifier", async () => {
    expect((await shown([IN_WORDS, TRUE], true)).events).toEqual([{ kind: "reply", reply: TRUE }]);
  });
});
