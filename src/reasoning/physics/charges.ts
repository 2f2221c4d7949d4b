import { type Abstention, abstain, isAbstention, notUnderstood, unused } from "./abstention.ts";
import { readAxis } from "./axis.ts";
import { constantsOf } from "./chain.ts";
import { type Fact, given, lineage, type SolvedFacts } from "./facts.ts";
import type { Reading } from "./reading.ts";
import { type Arrangement, potentialAt, resultantAt } from "./superposition.ts";
import type { FormulaTable } from "./table.ts";
import { readSides, type Sides, type Sites } from "./triangle.ts";
import { anyOf, crossOut, leftover, marksIn, measureAt, type UnreadText, unreadTextOf } from "./unread-text.ts";

interface Charge {
  mark: string;
  /** Its symbol in the question, if it has one of its own. */
  name: string;
  sign: number;
}

const HARMLESS =
  `find calculate determine compute what is are has have there it its they them these this that which where
  of in on at to by for with and or if when such so given consider as knowing use take two three both third test point charge
  electric electrical electrostatic net total resultant strength intensity vector placed located
  positioned situated fixed held sit lie lying respectively air vacuum free space vertex vertices corner triangle form distance
  length acting exerted experienced caused produced created due system`.split(/\s+/);
const UNKNOWN =
  "(?:find|calculate|determine|compute|what is)(?: (?:magnitude|of|net|total|resultant|electric|electrical|electrostatic))* (force|field|potential)";

/** "Three identical charges of 2 nC" are three charges. */
function readCharges(unread: UnreadText): Charge[] {
  const charges = marksIn(unread, "C").flatMap((mark) => {
    const { symbols } = measureAt(unread, mark);
    return symbols.length > 0 ? symbols.map((symbol) => ({ mark, ...symbol })) : [{ mark, name: "", sign: 1 }];
  });
  const [first, ...others] = charges;
  if (!first || others[0]?.mark === first.mark) return charges;
  const alike = new RegExp(
    ` (two|three) (?:identical|equal) (?:point |electric )?charges(?: (?:,|each|with|of|charge))* ${first.mark}(?: each)? `,
  );
  const [whole, count] = alike.exec(unread.rest) ?? [];
  if (!whole) return charges;
  unread.rest = unread.rest.replace(whole, ` charges ${first.mark} `);
  return [...Array.from({ length: count === "two" ? 2 : 3 }, () => ({ ...first, name: "" })), ...others];
}

/** Puts first the two charges that the question introduces together. */
function pairFirst(unread: UnreadText, charges: Charge[]): Charge[] | null {
  const glue = "(?: (?:,|and|point|charge|of|is|placed|located|at|[A-Z]))+";
  const areLinked = (a?: Charge, b?: Charge): boolean =>
    !!a && !!b && (a.mark === b.mark || new RegExp(` ${a.mark}${glue} ${b.mark} `).test(unread.rest));
  const [a, b, c] = charges;
  if (charges.length === 2 || areLinked(a, b)) return charges;
  return a && b && c && areLinked(b, c) ? [b, c, a] : null;
}

/** A letter stands for the site of the charge that is said to be at it. One more letter may name the third site. */
function readSites(unread: UnreadText, charges: Charge[]): Sites | null {
  const sites = new Map(charges.flatMap(({ name }, site) => (name ? [[name, site] as const] : [])));
  const listed =
    / (?:at|vertices)(?: (?:two|three|points|vertices))* ([A-Z])(?: ,| and) ([A-Z])(?:(?: ,| and)+ ([A-Z]))? /.exec(
      unread.rest,
    );
  const placed = charges.flatMap(({ mark, name }, site) => {
    const own = new RegExp(
      ` ${anyOf(name ? [mark, name] : [mark])}(?: (?:,|charge|is|placed|located))* at (?:point |vertex )?([A-Z]) (?!(?:and|,) [A-Z] )`,
    );
    const letter = own.exec(unread.rest)?.[1];
    return letter ? [[letter, site] as const] : [];
  });
  for (const [site, letter] of listed?.slice(1).entries() ?? []) if (letter) sites.set(letter, site);
  for (const [letter, site] of placed) sites.set(letter, site);
  const isAnchored = [0, 1].every((site) => [...sites].some(([name, own]) => own === site && /^[A-Z]$/.test(name)));
  const letters = new Set(unread.rest.replace(/field (?:strength )?E/g, "").match(/(?<= )[A-Z](?= )/g));
  const others = [...letters].filter((letter) => !sites.has(letter));
  if (others.length > 1 || (others.length > 0 && listed && !isAnchored)) return null;
  return others[0] ? sites.set(others[0], 2) : sites;
}

/** Which of three charges is acted on. */
function readProbe(unread: UnreadText, charges: Charge[], sites: Sites): number | null {
  const areAlike = charges.every(({ mark, sign }) => mark === charges[0]?.mark && sign > 0);
  if (/ isosceles /.test(unread.rest)) {
    return areAlike && crossOut(unread, "right angled?(?! triangle| isosceles)").length > 0 ? 2 : null;
  }
  const names = anyOf([...sites.keys(), ...charges.map(({ mark }) => mark)]);
  const on = `(?:on|experienced by|position of)(?: (?:third|test|point|charge|of|placed|located|at|vertex))* (${names})`;
  const [, name] = new RegExp(`${UNKNOWN}[^.?]*? ${on} (?!and )`).exec(unread.rest)?.slice(1) ?? [];
  if (name) return sites.get(name) ?? charges.findLastIndex(({ mark }) => mark === name);
  if (areAlike && / equilateral /.test(unread.rest) && crossOut(unread, "on (?:each|one|any)(?: of)?").length > 0)
    return 2;
  return new RegExp(`${UNKNOWN}[^.?]* on (?:third|test) charge `).test(unread.rest) ? 2 : null;
}

function readConstants(unread: UnreadText, table: FormulaTable): Fact[] {
  const marks = [...marksIn(unread, "N*m^2/C^2"), ...marksIn(unread, "")];
  const stated = marks.find((mark) => Math.abs(measureAt(unread, mark).value / 9e9 - 1) < 0.01);
  if (stated) crossOut(unread, stated);
  const k = constantsOf(table.quantities).filter(({ symbol }) => symbol === "k");
  const medium = `(?:dielectric constant|relative permittivity) (?:of |is )?(${anyOf(marksIn(unread, ""))})`;
  const [[mark] = []] = crossOut(unread, medium);
  if (mark) crossOut(unread, "medium|oil|water|alcohol|liquid");
  return [
    ...k.map((fact) => ({ ...fact, value: stated ? measureAt(unread, stated).value : fact.value })),
    ...(mark ? [given("κ", measureAt(unread, mark))] : []),
  ];
}

/** The site at which the result is wanted, if the question leaves no doubt of it and asks for the sum. */
function readPlace(unread: UnreadText, charges: Charge[], sites: Sites): number | Abstention {
  const one = anyOf([...sites.keys(), ...charges.map(({ mark }) => mark)]);
  const share = `(?:by|due to|(?:field|force|potential) (?:of|from)) (?:point )?(?:charge (?:at )?)?${one} (?!and )`;
  if (new RegExp(share).test(unread.rest)) return abstain("The question asks for one charge's share, not for the sum.");
  const unclear = abstain("It isn't clear where the result is wanted.");
  if (charges.length === 3) return readProbe(unread, charges, sites) ?? unclear;

  // With two charges, "the field at A" would be the other's alone.
  const at = new RegExp(`${UNKNOWN}[^.?]*? at (?:point |position of |vertex )?(${anyOf([...sites.keys()])}) `);
  const site = sites.get(at.exec(unread.rest)?.[2] ?? "") ?? 2;
  const isThirdNamed = [...sites.values()].includes(2) || / third /.test(unread.rest);
  return site === 2 && (isThirdNamed || !/ equilateral /.test(unread.rest)) ? site : unclear;
}

function seenFrom(probe: number, charges: readonly Fact[], sides: Sides, constants: Fact[]): Arrangement {
  const [first, second] = [0, 1, 2].filter((site) => site !== probe) as [number, number];
  const [sources, ranges] = [
    [charges[first], charges[second]],
    [sides[second], sides[first]],
  ];
  return { sources, ranges, gap: sides[probe], constants } as Arrangement;
}

/** The force, field or potential that two point charges make at a third site. Null for any other kind of question. */
export function solveCharges(reading: Reading, table: FormulaTable): SolvedFacts | Abstention | null {
  const unread = unreadTextOf(reading);
  const listed = readCharges(unread);
  const unknown = new RegExp(`${UNKNOWN} (?!energy|difference)`).exec(unread.rest)?.[1];
  if (!unknown || listed.length < (unknown === "force" ? 3 : 2)) return null;
  const charges = listed.length <= 3 ? pairFirst(unread, listed) : null;
  const sites = charges && readSites(unread, charges);
  if (!charges || !sites) return abstain("The solver reads only two charges and one more site.");
  const probe = readPlace(unread, charges, sites);
  if (typeof probe !== "number") return probe;
  const constants = readConstants(unread, table);
  const sides = readAxis(unread, charges) ?? readSides(unread, sites);
  if (isAbstention(sides)) return sides;
  crossOut(unread, `${UNKNOWN}|position of|${anyOf([...charges.map(({ mark }) => mark), ...sites.keys()])}|[A-Z]{2,3}`);
  const left = leftover(unread, HARMLESS);
  if (left) return typeof left === "string" ? notUnderstood(left) : unused(left);

  const facts = charges.map(({ mark, sign }, site) => given(`q_${site + 1}`, measureAt(unread, mark), sign));
  const arrangement = seenFrom(probe, facts, sides, constants);
  const field = resultantAt(arrangement);
  const net = unknown === "force" ? resultantAt(arrangement, facts[probe]) : field;
  const [name, result] =
    unknown === "potential"
      ? ["electric potential", potentialAt(arrangement)]
      : [`magnitude of the net ${unknown}`, net];
  return { name, result, known: [...lineage(result), ...sides, ...lineage(field)] };
}
