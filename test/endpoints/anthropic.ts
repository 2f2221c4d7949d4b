import { Account, type EndpointOptions } from "./account.ts";
import { anthropicBatchRoutes } from "./anthropic-batches.ts";
import { anthropicError, createMessage, invalid, type MessagesBody } from "./anthropic-messages.ts";
import { ANTHROPIC_MODELS } from "./prices.ts";
import { type Endpoint, listen, ok, page } from "./server.ts";

/** The tier's monthly cap looks like a rate limit, and one that the customer set looks like a bad request. */
const SPEND_LIMITS = {
  tier: anthropicError(429, "rate_limit_error", "You have reached your API usage limits.", {
    error_code: "enforced_spend_limit_reached",
  }),
  customer: invalid("You have reached your specified API usage limits. You will regain access next month."),
  credit: anthropicError(402, "billing_error", "Your credit balance is too low to access the Anthropic API."),
};

/** Anthropic's own Messages and Message Batches. Its base URL has no /v1. */
export function startAnthropic(options: EndpointOptions, limit: keyof typeof SPEND_LIMITS = "tier"): Promise<Endpoint> {
  const account = new Account(options, ANTHROPIC_MODELS);
  const spendRefusal = () => (account.outOfMoney ? SPEND_LIMITS[limit] : undefined);
  const models = () => Object.keys(account.models).map((id) => ({ id, type: "model", display_name: id }));
  return listen(account, {
    basePath: "",
    errors: {
      404: anthropicError(404, "not_found_error", "Not found"),
      429: {
        ...anthropicError(429, "rate_limit_error", "This request would exceed your organization's rate limit."),
        headers: { "retry-after": "0" },
      },
      500: anthropicError(500, "api_error", "Internal server error"),
      overloaded: anthropicError(529, "overloaded_error", "Overloaded"),
    },
    admit({ headers }) {
      const key = headers["x-api-key"] ?? headers.authorization?.replace(/^Bearer /, "");
      if (!key || key !== (options.apiKey ?? key))
        return anthropicError(401, "authentication_error", "invalid x-api-key");
      if (!headers["anthropic-version"]) return invalid("anthropic-version: header is required");
    },
    routes: [
      { match: /^GET \/v1\/models$/, serve: () => ok(page(models(), null, null)) },
      {
        match: /^POST \/v1\/messages$/,
        callsModel: true,
        serve: ({ body }) => spendRefusal() ?? createMessage(account, body as MessagesBody, "standard"),
      },
      ...anthropicBatchRoutes(account, spendRefusal),
    ],
  });
}
