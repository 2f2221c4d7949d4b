import { derive, type Fact, given } from "./facts.ts";
import { SIDES, type Sides } from "./triangle.ts";
import { anyOf, crossOut, marksIn, measureAt, type UnreadText } from "./unread-text.ts";

function distance(symbol: string, a: Fact | null, b: Fact | null): Fact {
  const known = [a, b].filter((position) => position !== null);
  const difference = known.map((position) => position.symbol).join(" - ");
  return derive("Distance along the axis", `${symbol} = abs(${difference})`, "m", known);
}

/** The three distances, when each site is at the origin or at some x. Null when the question isn't put that way. */
export function readAxis(unread: UnreadText, charges: readonly { mark: string }[]): Sides | null {
  const marks = marksIn(unread, "m");
  const isOnAxis = marks.every((mark) => /^x\d?$/.test(measureAt(unread, mark).symbols[0]?.name ?? ""));
  const places = [...marks, ...(unread.rest.match(/(?<= )origin(?= )/g) ?? [])];
  if (!isOnAxis || places.length !== 3 || marks.length < 2) return null;
  const stated = charges.map(
    ({ mark }) =>
      new RegExp(
        ` ${mark}(?: (?:,|point|charge|is|placed|located|fixed|lies|sits|on x axis))* at (${anyOf(places)}) `,
      ).exec(unread.rest)?.[1],
  );
  const bySite = [...stated, ...places.filter((place) => !stated.includes(place))];
  if (bySite.length !== 3 || new Set(bySite).size !== 3 || bySite.includes(undefined)) return null;
  crossOut(unread, `${anyOf(places)}|(?:on|along) x axis`);
  const [a = null, b = null, c = null] = bySite.map((place, site) =>
    place?.startsWith("#") ? given(`x_${site + 1}`, measureAt(unread, place)) : null,
  );
  return [distance(SIDES[0], b, c), distance(SIDES[1], a, c), distance(SIDES[2], a, b)];
}
