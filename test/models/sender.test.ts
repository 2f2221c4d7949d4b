import { afterEach, describe, expect, test, vi } from "vitest";
import { backoffMs, timeoutMs } from "../../src/models/retry.ts";
import { transportErrorOf } from "../../src/models/transport-errors.ts";
import { RawResponse, type StandInRequest } from "../stand-in/server.ts";
import { HELLO, inTurn, question, questions, refusal, rig } from "./rig.ts";

afterEach(() => vi.unstubAllEnvs());

const completion = (message: object, finish_reason = "stop", rest = {}) =>
  new RawResponse(200, { choices: [{ message, finish_reason }], ...rest });
const content = JSON.stringify(HELLO.value);

describe("faults that pass", () => {
  test("with a fifth of the requests failing every call is answered, and the ledger covers the bill", async () => {
    const { open, server, store } = await rig({ faults: { rate: 0.2, seed: 3, hangMs: 50 } });
    const replies = await Promise.all(
      questions(150).map(open({ price: { input: 0, output: 1e6 } }, { concurrency: 32 }).complete),
    );
    expect(replies).toEqual(Array(150).fill(HELLO));
    expect([server.stats.answered, server.stats.faults > 20]).toEqual([150, true]);
    expect((await store.ledger()).spent_usd).toBeGreaterThanOrEqual(server.stats.completion_tokens);
  });

  test.each([
    ["finish_reason error", completion({ content }, "error")],
    ["no choices", new RawResponse(200, { choices: [] })],
    ["half a body", new RawResponse(200, '{"choices": [{"mess')],
    ["a proxy's page", new RawResponse(502, "<html>Bad gateway</html>")],
    ["llama.cpp's full cache", refusal(500, "Context size has been exceeded.")],
    ["a 429 inside a 200", new RawResponse(200, { error: { code: 429, message: "Busy." } })],
  ])("%s is tried again", async (_, fault) => {
    const { open, server } = await rig({ answer: inTurn(fault) });
    expect([await open().complete(question()), server.stats.requests]).toEqual([HELLO, 2]);
  });

  test.each([
    [{}, refusal(529, "Overloaded"), 2],
    [{ service_tier: "flex" as const }, refusal(429, "Resource unavailable."), 15],
  ])("with %j, %j is waited out for %i minutes or more", (options, { status, body }, minutes) => {
    const model = { role: "tutor", name: "m", provider: "openai" as const, base_url: "", ...options };
    const waits = Array.from({ length: 100 }, (_, at) =>
      backoffMs(model, transportErrorOf(status, body), at + 1, null, "k"),
    );
    expect(waits.reduce((sum: number, ms) => sum + (ms ?? 0), 0)).toBeGreaterThan(minutes * 60_000);
    expect(waits.at(-1)).toBeNull();
  });

  test("a flex call is given 15 minutes, however quick the others were", () => {
    const model = { role: "tutor", name: "m", provider: "openai", base_url: "", service_tier: "flex" } as const;
    expect(timeoutMs(model, { answers: 50, slowestMs: 900, givenUp: 0, fatal: null }, 0, 100)).toBe(900_000);
  });

  test("a server that restarts is waited for", async () => {
    const { open, server, logged } = await rig();
    const models = open();
    await models.complete(question());
    await server.close();
    const reply = models.complete(question({ item: "b" }));
    await vi.waitFor(() => expect(logged.filter((line) => line.includes("unreached")).length).toBe(2), 10_000);
    await rig({ port: Number(new URL(server.url).port) });
    expect(await reply).toEqual(HELLO);
  });

  test("a server that takes few at once is found out, and every call gets through", async () => {
    let busy = 0;
    const { open, server, logged } = await rig({
      async answer() {
        if (busy >= 4) return refusal(429, "Too many.", "rate_limit_exceeded");
        busy++;
        do await new Promise((resolve) => setTimeout(resolve, 30));
        while (server.stats.requests < 32);
        busy--;
        return HELLO.value;
      },
    });
    expect(await Promise.all(questions(60).map(open({}, { concurrency: 32 }).complete))).toEqual(Array(60).fill(HELLO));
    expect(logged.join()).toContain("fewer calls");
  });
});

describe("faults that stop the run", () => {
  test.each([
    [refusal(401, "Incorrect API key provided.", "invalid_api_key"), "OPENAI_API_KEY"],
    [new RawResponse(400, [{ error: { message: "API key not valid." } }]), "OPENAI_API_KEY"],
    [refusal(429, "You exceeded your quota.", "insufficient_quota"), "out of credit"],
    [refusal(429, "No.", "project_spend_limit_exceeded"), "out of credit"],
    [new RawResponse(200, { error: { code: 402, message: "Insufficient credits." } }), "out of credit"],
    [new RawResponse(404, { object: "error", message: "The model `small` does not exist." }), "/v1/models lists"],
    [new RawResponse(404, { error: 'model "small" not found, try pulling it first' }), "/v1/models lists"],
    [new RawResponse(404, "404 page not found"), "--base-url"],
    [new RawResponse(307, "", { location: "/v1/chat/completions" }), "--base-url"],
    [new RawResponse(200, "<!doctype html><title>Chat</title>"), "--base-url"],
  ])("%j stops every call after one request", async (fault, remedy) => {
    const { open, server } = await rig({ answer: () => fault });
    const results = await Promise.allSettled(questions(3).map(open({}, { concurrency: 1 }).complete));
    expect(results).toMatchObject(Array(3).fill({ reason: { fatal: true, message: expect.stringContaining(remedy) } }));
    expect(server.stats.requests).toBe(1);
  });

  test("a URL where nothing listens is fatal, and costs nothing", async () => {
    const { open, server, store } = await rig();
    await server.close();
    const reply = open({ price: { input: 1, output: 1 } }).complete(question());
    await expect(reply).rejects.toMatchObject({ fatal: true, message: expect.stringMatching(/ECONNREFUSED.*running/) });
    expect(await store.ledger()).toEqual({ spent_usd: 0, reserved_usd: 0 });
  });

  test("a server that turns every request down is not asked for ever", async () => {
    const { open, server } = await rig({ answer: () => refusal(400, "Something odd.") });
    const results = await Promise.allSettled(questions(40).map(open({}, { concurrency: 1 }).complete));
    expect([results.at(0), results.at(-1)]).toMatchObject([{ reason: { fatal: false } }, { reason: { fatal: true } }]);
    expect(server.stats.requests).toBe(20);
  });

  test("items that always fail don't block those behind them in the next run", async () => {
    const { open } = await rig({
      answer: ({ messages }) => (messages[0].content ? refusal(400, "Odd.") : HELLO.value),
    });
    const all = [...questions(25), question({ messages: [{ role: "user", content: "" }] })];
    const last = async () => (await Promise.allSettled(all.map(open({}, { concurrency: 1 }).complete))).at(-1)?.status;
    expect([await last(), await last()]).toEqual(["rejected", "fulfilled"]);
  });

  test("a fatal error ends the calls that wait on a rate limit", async () => {
    const { open } = await rig({ answer: () => refusal(401, "No.") });
    const results = await Promise.allSettled(questions(3).map(open({ requests_per_minute: 0.1 }).complete));
    expect(results).toMatchObject(Array(3).fill({ reason: { fatal: true } }));
  });

  test("a cap that is too large is reported, and never dropped", async () => {
    const { open, server } = await rig({ answer: () => refusal(400, "A max_tokens above 50 is not allowed.") });
    await expect(open().complete(question())).rejects.toThrow("above 50");
    expect(server.stats.requests).toBe(1);
  });

  test("an interruption ends calls in flight, in line and waiting on Retry-After", async () => {
    const wait = refusal(429, "Later.", "", { "retry-after": "86400" });
    const never = new Promise(() => {});
    const { open, server, store, logged } = await rig({ answer: inTurn(wait, never, never) });
    const controller = new AbortController();
    const models = open({ price: { input: 0, output: 1e6 } }, { concurrency: 2, signal: controller.signal });
    const results = Promise.allSettled(questions(5).map(models.complete));
    await vi.waitFor(() => expect(server.stats.requests).toBe(3), 10_000);
    controller.abort();
    expect(await results).toMatchObject(Array(5).fill({ reason: { why: "interrupted" } }));
    expect(await store.ledger()).toEqual({ spent_usd: 200, reserved_usd: 0 });
    expect(logged.join()).toContain('"wait_ms":60000');
  });
});

test("a key that the server echoes reaches no error, log or stored answer", async () => {
  const key = "tok_9f8e7d6c5b4a3210";
  vi.stubEnv("OPENAI_API_KEY", key);
  const answer = inTurn(refusal(500, `Bad ${key}`), { text: key }, refusal(401, `Not ${key} nor tok_9f****3210`));
  const { open, logged, store } = await rig({ answer });
  const putCall = vi.spyOn(store, "putCall");
  await open().complete(question());
  const error = await open()
    .complete(question({ item: "b" }))
    .catch((thrown) => thrown);
  const seen = JSON.stringify([logged, putCall.mock.calls, error.stack, error.cause]);
  expect(seen.match(/\[key\]/g)).toHaveLength(4);
  expect(seen).not.toMatch(/tok_9f|3210/);
});

describe("servers' differences", () => {
  function reasoningModel({ body }: StandInRequest) {
    if ("max_tokens" in body)
      return refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
    if ("temperature" in body)
      return refusal(400, "Unsupported value: 'temperature' does not support 0.2 with this model.");
    return HELLO.value;
  }

  test("a reasoning model's wishes are learned once, and change no key", async () => {
    const { open, server } = await rig({ answer: reasoningModel });
    const models = open({ temperature: 0.2 });
    expect(await Promise.all(questions(4).map(models.complete))).toEqual(Array(4).fill(HELLO));
    const learning = server.stats.requests;
    await models.complete(question());
    await open({ temperature: 0.2 }).complete(question());
    expect(server.requests.slice(learning)).toMatchObject([{ body: { max_completion_tokens: 100 } }]);
  });

  test("a server without structured output gets the schema in the prompt", async () => {
    const { open, server } = await rig({
      answer: ({ body }) =>
        body.response_format ? refusal(400, "This response_format type is unavailable now") : HELLO.value,
    });
    expect(await open().complete(question())).toEqual(HELLO);
    expect(server.requests.map(({ body }) => body.response_format?.type)).toEqual([
      "json_schema",
      "json_object",
      undefined,
    ]);
    expect(server.requests[2].messages[0].content).toContain('"required":["text"]');
  });

  test.each([
    ["overflow", refusal(400, "This model's maximum context length is 4096 tokens. Lower 'max_tokens'.")],
    ["overflow", new RawResponse(400, { error: { type: "exceed_context_size_error", message: "Too much." } })],
    ["refused", completion({ content: null, refusal: "I can't help." })],
    ["refused", completion({ content }, "content_filter")],
    ["refused", refusal(400, "The prompt was filtered.", "content_filter")],
    ["overflow", refusal(400, "the prompt is longer than the context length currently available to the model")],
    ["truncated", completion({ content: null, reasoning_content: content }, "length")],
    ["unparsed", completion({ content: null, reasoning: "Let me see." })],
  ])("%s is a failed attempt, and is stored: %j", async (failure, answer) => {
    const { open, server } = await rig({ answer: () => answer });
    for (const _ of [1, 2])
      expect(await open({ max_tokens: 100 }).complete(question())).toMatchObject({ ok: false, failure });
    expect(server.stats.requests).toBe(1);
  });

  test("an answer that is only in the thinking is read, and the user is told", async () => {
    const { open, logged } = await rig({
      answer: () => completion({ content: "", reasoning_content: `So: ${content}` }),
    });
    expect([await open().complete(question()), logged.join()]).toEqual([HELLO, expect.stringContaining("parser")]);
  });

  test("a 400 for a spent cap is a cut answer: it is charged, and asked again with room", async () => {
    const spent = refusal(400, "Could not finish the message because max_tokens or model output limit was reached.");
    const { open, server, store } = await rig({ answer: inTurn(spent) });
    expect(await open({ price: { input: 0, output: 1e6 } }).complete(question())).toEqual(HELLO);
    expect(server.requests.map(({ body }) => body.max_tokens)).toEqual([100, 8100]);
    expect((await store.ledger()).spent_usd).toBeGreaterThan(100);
  });

  test.each(["System role not supported", "Developer instruction is not enabled for models/gemma"])(
    'after "%s" the instructions go in the user\'s message',
    async (complaint) => {
      const { open, server } = await rig({
        answer: ({ messages }) => (messages[0].role === "system" ? refusal(400, complaint) : HELLO.value),
      });
      const messages = [{ role: "system" as const, content: "Be brief." }, ...question().messages];
      expect(await open().complete(question({ messages }))).toEqual(HELLO);
      expect(server.requests[1].messages).toEqual([{ role: "user", content: "Be brief.\n\nSay hello." }]);
    },
  );

  test("an overflow that the first release stored is asked once more", async () => {
    const tooLong = refusal(400, "The prompt is too long.");
    const { open, server, store } = await rig({ answer: inTurn(tooLong, tooLong, HELLO.value, tooLong) });
    const { putCall } = store;
    store.putCall = ({ max_tokens: _, ...call }, reservation) =>
      putCall(call, reservation).then(() => ({ ...call, max_tokens: 1 }));
    const both = async () => [await open().complete(question()), await open().complete(question({ item: "b" }))];
    await both();
    store.putCall = putCall;
    for (const _ of [1, 2]) expect(await both()).toMatchObject([HELLO, { failure: "overflow" }]);
    expect(server.stats.requests).toBe(4);
  });

  test("a whole prompt of 2,046 tokens is no overflow at Ollama", async () => {
    const { open } = await rig({ answer: () => counted(2046, "fp_ollama") });
    expect(await open().complete(question({ messages: [{ role: "user", content: "one ".repeat(2040) }] }))).toEqual(
      HELLO,
    );
  });

  const long = question({ messages: [{ role: "user", content: "word ".repeat(4000) }] });
  const counted = (prompt_tokens: number, system_fingerprint: string) =>
    completion({ content }, "stop", { system_fingerprint, usage: { prompt_tokens, completion_tokens: 4 } });

  test.each([
    [4096, "fp_ollama", false],
    [300, "fp_ollama", false],
    [4500, "fp_ollama", true],
    [4096, "fp_other", true],
    [2048, "fp_other", false],
  ])("20,000 characters counted as %i tokens by %s: whole is %s", async (tokens, server, ok) => {
    const { open } = await rig({ answer: () => counted(tokens, server) });
    expect(await open().complete(long)).toMatchObject(ok ? HELLO : { failure: "overflow" });
  });

  test("a prompt past the stated context is not sent, and an overflow is asked again in a larger one", async () => {
    const { open, server } = await rig({ answer: inTurn(counted(4096, "fp_ollama")) });
    expect([await open({ context_tokens: 2048 }).complete(long), server.stats.requests]).toMatchObject([
      { failure: "overflow" },
      0,
    ]);
    expect(await open().complete(long)).toMatchObject({ failure: "overflow" });
    expect(await open({ context_tokens: 16384 }).complete(long)).toEqual(HELLO);
  });
});

test("each request books itself and its tokens with the rate limiter, and waits as it is told", async () => {
  const { open, server } = await rig();
  const controller = new AbortController();
  const book = vi.fn(async (): Promise<number> => (server.stats.requests === 0 ? 0 : 600_000));
  const models = open(
    { requests_per_minute: 6, tokens_per_minute: 900 },
    { rateLimiter: { book }, signal: controller.signal },
  );
  await models.complete(question());
  expect(book.mock.calls.map((call) => call.slice(1))).toEqual([
    [103, 900],
    [1, 6],
  ]);
  const held = models.complete(question({ item: "b" }));
  await vi.waitFor(() => expect(book).toHaveBeenCalledTimes(3));
  controller.abort();
  await expect(held).rejects.toMatchObject({ why: "interrupted" });
  expect(server.stats.requests).toBe(1);
});
