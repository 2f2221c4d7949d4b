// Loopback endpoints that follow the providers' docs and SDK types, and keep their own bills. They import nothing
// from the product, so they can disagree with it. `answerQuestion` in ../stand-in/questions.ts gives them answers.
export { type EndpointOptions, FAULTS, type Fault, type Question } from "./account.ts";
export { startAnthropic } from "./anthropic.ts";
export type { Bill, Charge } from "./bill.ts";
export { startGemini, startOllama, startOpenRouter, startVllm, startWithoutUsage } from "./compatible.ts";
export { startAzure, startOpenAi } from "./openai.ts";
export type { Endpoint } from "./server.ts";
