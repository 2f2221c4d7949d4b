import type { MiddlewareHandler } from "hono";
import { secureHeaders } from "hono/secure-headers";

/** Any port, since a tunnel may change it. Another name is another site, even if it resolves to this machine. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
const MOST_BYTES = 16_384;

export const contentPolicy: MiddlewareHandler = secureHeaders({
  strictTransportSecurity: false,
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    // The browser itself then refuses to turn any string into markup.
    requireTrustedTypesFor: ["'script'"],
  },
});

/** Keeps other sites that are open in the same browser from reading the run or writing labels. */
export const ownPageOnly: MiddlewareHandler = async (context, next) => {
  const { host = "", origin, "sec-fetch-site": site, ...headers } = context.req.header();
  const isForeign =
    (origin !== undefined && origin !== `http://${host}`) ||
    (context.req.path !== "/" && (site === "cross-site" || site === "same-site"));
  if (!LOOPBACK_HOST.test(host) || isForeign) {
    return context.json({ error: "The viewer answers only its own page, at 127.0.0.1 or localhost." }, 403);
  }
  if (context.req.method === "POST") {
    if (!headers["content-type"]?.startsWith("application/json")) return context.json({ error: "Send JSON." }, 415);
    if (!(Number(headers["content-length"]) <= MOST_BYTES)) {
      return context.json({ error: `Send at most ${MOST_BYTES} bytes, with their length.` }, 413);
    }
  }
  context.header("Cache-Control", "no-store");
  return next();
};
