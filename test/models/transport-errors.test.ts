import { expect, test } from "vitest";
import { transportErrorOf } from "../../src/models/transport-errors.ts";

test.each([
  [
    "transformers serve",
    { detail: "The prompt has 2133 tokens, but the model takes at most 2048, prompt and answer." },
  ],
  ["LM Studio", { error: "Trying to keep the first 9000 tokens when context the overflows." }],
  ["LM Studio", { error: "The number of tokens to keep from the initial prompt is greater than the context length" }],
  ["vLLM", { message: "The decoder prompt (length 5951) is longer than the maximum model length of 4096." }],
  ["vLLM", { message: "Input prompt (5000 tokens) is too long and exceeds limit of 4096" }],
  ["SGLang", { message: "The input (61709 tokens) is longer than the model's context length (40960 tokens)." }],
  ["xAI", { error: "This model's maximum prompt length is 131072 but the request contains 140000 tokens." }],
  ["Ollama", { error: "the input length exceeds the context length" }],
])("%s's words for a prompt that doesn't fit are an overflow: %j", (_server, body) => {
  expect(transportErrorOf(400, body).kind).toBe("overflow");
});

test.each([
  "max_tokens is too large: 9000. This model supports at most 4096 completion tokens.",
  "Invalid 'response_format.json_schema.name': string too long.",
])("another limit is the request's fault: %s", (message) => {
  expect(transportErrorOf(400, { error: { message } }).kind).toBe("request");
});
