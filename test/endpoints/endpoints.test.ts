import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import OpenAI, { toFile } from "openai";
import { expect, onTestFinished, test } from "vitest";
import { type Endpoint, type EndpointOptions, startAnthropic, startOpenAi } from "./index.ts";

/** With the four tokens that open its message, a first block of this text is 2,000 tokens. */
const LONG = "word".repeat(1996);
const model = "gpt-6.1-sol";

async function open(start: (options: EndpointOptions) => Promise<Endpoint>, options: Partial<EndpointOptions> = {}) {
  const endpoint = await start({ answer: () => "12345678", ...options });
  onTestFinished(endpoint.close);
  return { ...endpoint, client: new OpenAI({ baseURL: endpoint.url, apiKey: "test", maxRetries: 0 }) };
}

const turns = (system: string | OpenAI.ChatCompletionContentPartText[], user: string) => [
  { role: "system" as const, content: system },
  { role: "user" as const, content: user },
];

test("the endpoints import nothing from the rest of the project", () => {
  for (const file of readdirSync(import.meta.dirname))
    expect(readFileSync(join(import.meta.dirname, file), "utf8"), file).not.toMatch(/from "\.\.\//);
});

test("without breakpoints, a recent OpenAI model writes every prompt and reads none, and an earlier one reads", async () => {
  const { client, bill } = await open(startOpenAi);
  for (const name of [model, "gpt-4.1"])
    for (const user of ["one", "two"])
      await client.chat.completions.create({ model: name, messages: turns(LONG, user) });
  expect(bill.charges.map(({ cacheRead, cacheWrite }) => [cacheRead, cacheWrite])).toEqual([
    [0, 2005],
    [0, 2005],
    [0, 0],
    [1920, 0],
  ]);
});

test.each([
  [LONG, (2000 * 2.5 + 2000 * 0.1 + 10 * 2 + 4 * 10) / 2e6],
  ["word".repeat(996), (2010 * 2 + 4 * 10) / 2e6],
])("an explicit breakpoint is read back from 1,024 tokens, and flex halves the bill (%#)", async (text, dollars) => {
  const { client, bill } = await open(startOpenAi);
  for (const user of ["one", "two"]) {
    const messages = turns([{ type: "text", text, prompt_cache_breakpoint: { mode: "explicit" } }], user);
    await client.chat.completions.create({
      model,
      messages,
      service_tier: "flex",
      prompt_cache_options: { mode: "explicit" },
    });
  }
  expect(bill.dollars).toBeCloseTo(dollars, 10);
});

test("thinking uses up the cap and is billed, as is an answer lost to a 504", async () => {
  const { client, bill, options } = await open(startOpenAi, { thinkingTokens: 600 });
  const ask = () => client.chat.completions.create({ model, messages: turns("a", "b"), max_completion_tokens: 500 });
  expect((await ask()).choices[0]).toMatchObject({ finish_reason: "length", message: { content: "" } });
  options.faults = { rate: 1, kinds: ["504"] };
  await expect(ask()).rejects.toMatchObject({ status: 504 });
  options.faults = { rate: 1, kinds: ["429"] };
  await expect(ask()).rejects.toMatchObject({ status: 429 });
  expect(bill.total("output")).toBe(1000);
});

test("an OpenAI batch that expires bills only what it returns", async () => {
  const { client, bill } = await open(startOpenAi, { batches: { expired: 0.3, failed: 0.2 } });
  const [endpoint, body] = ["/v1/chat/completions" as const, { model, messages: turns("a", "b") }];
  const lines = Array.from({ length: 20 }, (_, id) =>
    JSON.stringify({ custom_id: `r${id}`, method: "POST", url: endpoint, body }),
  );
  const file = await client.files.create({
    purpose: "batch",
    file: await toFile(Buffer.from(lines.join("\n")), "in.jsonl"),
  });
  const { id } = await client.batches.create({ input_file_id: file.id, endpoint, completion_window: "24h" });
  expect((await client.batches.retrieve(id)).status).toBe("in_progress");
  const { status, output_file_id = "", error_file_id = "" } = await client.batches.retrieve(id);
  const rows = async (fileId: string) => (await (await client.files.content(fileId)).text()).trim().split("\n");
  expect(status).toBe("expired");
  expect(await rows(output_file_id)).toHaveLength(bill.charges.length);
  expect(await rows(error_file_id)).toHaveLength(20 - bill.charges.length);
  expect(bill.dollars).toBeCloseTo((bill.charges.length * (10 * 2 + 2 * 10)) / 2e6, 10);
});

test("Anthropic finds an earlier write behind a breakpoint, until it expires, and refuses a bounded schema", async () => {
  const { url, advance } = await open(startAnthropic);
  const ask = async (texts: string[], more = {}) => {
    const content = texts.map((text) => ({
      type: "text",
      text,
      cache_control: text === texts.at(-1) ? { type: "ephemeral" } : null,
    }));
    const body = JSON.stringify({
      model: "claude-sonnet-5-5",
      max_tokens: 99,
      messages: [{ role: "user", content }],
      ...more,
    });
    const headers = { "x-api-key": "test", "anthropic-version": "2023-06-01" };
    return (await fetch(`${url}/v1/messages`, { method: "POST", headers, body })).json();
  };
  const usage = (read: number, written: number) => ({
    usage: { input_tokens: 0, cache_read_input_tokens: read, cache_creation_input_tokens: written },
  });
  expect(await ask([LONG])).toMatchObject(usage(0, 2000));
  expect(await ask([LONG, "more"])).toMatchObject(usage(2000, 1));
  advance(5 * 60_000);
  expect(await ask([LONG, "more"])).toMatchObject(usage(0, 2001));
  const output_config = { format: { type: "json_schema", schema: { type: "integer", maximum: 5 } } };
  expect(await ask(["a"], { output_config })).toMatchObject({
    error: { message: expect.stringContaining("'maximum'") },
  });
});
