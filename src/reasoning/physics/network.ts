import { type Abstention, abstain, notUnderstood, unused } from "./abstention.ts";
import { derive, type Fact, given, lineage, type SolvedFacts } from "./facts.ts";
import type { Reading } from "./reading.ts";
import { type Join, type Network, readNetwork } from "./topology.ts";
import { anyOf, crossOut, leftover, marksIn, measureAt, type UnreadText, unreadTextOf } from "./unread-text.ts";

/** What differs among networks of resistors, capacitors and inductors. X is the component's value, and Y what flows. */
const KINDS = [
  {
    X: "R",
    unit: "Ω",
    property: "resistance",
    adds: "series",
    Y: "I",
    flow: "current",
    flowUnit: "A",
    law: "Ohm's law",
  },
  {
    X: "C",
    unit: "F",
    property: "capacitance",
    adds: "parallel",
    Y: "Q",
    flow: "charge",
    flowUnit: "C",
    law: "Charge on a capacitor",
  },
  { X: "L", unit: "H", property: "inductance", adds: "series", Y: "", flow: "", flowUnit: "", law: "" },
] as const;
type Kind = (typeof KINDS)[number];

interface Component {
  mark: string;
  name: string;
}

/** A component or group, and what is known of it: its value, then its voltage and its current or charge. */
interface Part {
  label: string;
  value: Fact;
  join?: Join;
  parts: Part[];
}
interface State {
  voltage: Fact;
  flow: Fact;
}

const COUNTS = ["", "", "two", "three", "four", "five", "six"];
const HARMLESS =
  `is are has have having with and of in to by from across it they them this these that if when given consider
  connected joined wired placed arranged combined applied series parallel combination pair group circuit network resistor
  capacitor inductor lamp bulb branches resistance capacitance inductance value respectively battery source supply power
  cell DC ideal voltage potential difference emf charged consist consisting contain containing which`.split(/\s+/);
const UNKNOWN =
  "(?:find|calculate|determine|compute|what(?: is| will be)?|how much)(?: (?:their|equivalent|total|effective|combined|net|electric))* " +
  "(resistance|capacitance|inductance|current|charge|voltage|potential difference|power|energy)";
const OF_PART =
  "(?: (?:drop|flowing|flows|is|stored|dissipated|consumed))* (?:through|in|across|on|by|of)(?: resistor| capacitor)?";
const OF_WHOLE =
  "(?: (?:is|does|flowing|flows|drawn|supplied|delivered|stored|dissipated|consumed))*" +
  "(?: (?:through|in|across|on|by|of|from) (?:this |whole |entire )?(?:circuit|combination|network|system|battery|source|supply))?";

/** "Three 6 Ω resistors" are three components. */
function readComponents(unread: UnreadText, { unit }: Kind): Component[] {
  const marks = marksIn(unread, unit).filter((mark) => unread.rest.includes(` ${mark} `));
  const listed = marks.flatMap((mark) => {
    const { symbols } = measureAt(unread, mark);
    return symbols.length > 0 ? symbols.map(({ name }) => ({ mark, name })) : [{ mark, name: "" }];
  });
  const [only, ...others] = listed;
  if (!only || others.length > 0) return listed;
  const isEach = ` (?:identical |equal )?(?:${only.mark}|\\w+s (?:, )?(?:each (?:\\w+ ){0,3}${only.mark}|of ${only.mark})) `;
  const count = COUNTS.indexOf(new RegExp(` (${COUNTS.slice(2).join("|")})${isEach}`).exec(unread.rest)?.[1] ?? "");
  return Array.from({ length: count }, () => ({ ...only, name: "" }));
}

function reduce(network: Network, values: readonly Fact[], kind: Kind, label = "eq"): Part {
  if (typeof network === "number") return { label: String(network + 1), value: values[network] as Fact, parts: [] };
  const parts = network.parts.map((part) => reduce(part, values, kind, "group"));
  const inputs = parts.map(({ value }) => value);
  const symbols = inputs.map(({ symbol }) => symbol);
  const right =
    network.join === kind.adds ? symbols.join(" + ") : `1 / (${symbols.map((symbol) => `1 / ${symbol}`).join(" + ")})`;
  const reason = `${kind.property.replace(/^./, (letter) => letter.toUpperCase())}s in ${network.join}`;
  return {
    label,
    join: network.join,
    parts,
    value: derive(reason, `${kind.X}_${label} = ${right}`, kind.unit, inputs),
  };
}

/** Finds the flow from the voltage, or the voltage from the flow. */
function complete({ label, value }: Part, known: Fact, kind: Kind): State {
  const [X, K, isResistor] = [value.symbol, known.symbol, kind.X === "R"];
  const suffix = label === "eq" ? "" : `_${label}`;
  if (K.startsWith("V")) {
    const equation = `${kind.Y}${suffix} = ${isResistor ? `${K} / ${X}` : `${X} * ${K}`}`;
    return { voltage: known, flow: derive(kind.law, equation, kind.flowUnit, [known, value]) };
  }
  return {
    flow: known,
    voltage: derive(kind.law, `V${suffix} = ${K} ${isResistor ? "*" : "/"} ${X}`, "V", [known, value]),
  };
}

/** Parts in series share their flow, and parts in parallel their voltage. */
function distribute(part: Part, known: Fact, kind: Kind): [Part, State][] {
  const state = complete(part, known, kind);
  const shared = part.join === "series" ? state.flow : state.voltage;
  return [[part, state], ...part.parts.flatMap((inner) => distribute(inner, shared, kind))];
}

function pick(unknown: string, [{ value }, { voltage, flow }]: [Part, State], kind: Kind): Fact | null {
  const product = `${voltage.symbol} * ${flow.symbol}`;
  if (unknown === kind.flow) return flow;
  if (/^voltage|^potential/.test(unknown)) return voltage;
  if (unknown === "power" && value.symbol.startsWith("R"))
    return derive("Electric power", `P = ${product}`, "W", [voltage, flow]);
  if (unknown === "energy" && value.symbol.startsWith("C"))
    return derive("Stored energy", `W = ${product} / 2`, "J", [voltage, flow]);
  return null;
}

/** Takes the ask out, and tells which component it is about: -1 for the whole. */
function readAsk(unread: UnreadText, kind: Kind): { unknown: string; place: number } | null {
  const own = anyOf([...marksIn(unread, kind.unit), ...readComponents(unread, kind).flatMap(({ name }) => name || [])]);
  const [[unknown, which = ""] = []] = crossOut(
    unread,
    `${UNKNOWN}${OF_PART} (${own})(?: resistor| capacitor)?(?= [.?]| $| if| when)`,
  );
  if (unknown) {
    const value = which.startsWith("#") ? measureAt(unread, which).value : null;
    const places = readComponents(unread, kind).flatMap(({ mark, name }, place) =>
      name === which || measureAt(unread, mark).value === value ? [place] : [],
    );
    return places.length === 1 ? { unknown, place: places[0] ?? -1 } : null;
  }
  const [[whole] = []] = crossOut(unread, `${UNKNOWN}${OF_WHOLE}(?= [.?]| $| if| when)`);
  const [[property] = []] = whole ? [] : crossOut(unread, `${UNKNOWN} of`);
  return whole || property === kind.property ? { unknown: whole ?? kind.property, place: -1 } : null;
}

/** The voltage across the whole network, or the current into it. */
function readSource(unread: UnreadText, kind: Kind): Fact | null {
  // These tell of one component's voltage, or of capacitors that were charged before they were joined.
  const isNumbered = marksIn(unread, "V").some((mark) =>
    measureAt(unread, mark).symbols.some(({ name }) => /\d/.test(name)),
  );
  if (
    isNumbered ||
    / across (?:each|resistor|capacitor|lamp|bulb|[RC]\d) | charged .* (?:series|parallel) /.test(unread.rest)
  )
    return null;
  const [[voltage] = [], ...more] = crossOut(
    unread,
    `(?:total (?:voltage )?(?:of )?)?(${anyOf(marksIn(unread, "V"))})`,
  );
  if (voltage) return more.length > 0 ? null : given("V", measureAt(unread, voltage));
  const [[current] = []] =
    kind.X === "R" ? crossOut(unread, `total current (?:of |is )?(${anyOf(marksIn(unread, "A"))})`) : [];
  return current ? given("I", measureAt(unread, current)) : null;
}

/** Series and parallel networks of one kind of component. Null for any other kind of question. */
export function solveNetwork(reading: Reading): SolvedFacts | Abstention | null {
  const unread = unreadTextOf(reading);
  const kind = KINDS.find((own) => readComponents(unread, own).length > 1);
  if (!kind || !/ (?:series|parallel) (?!plate)/.test(unread.rest) || /reactance|impedance|RLC/.test(unread.rest))
    return null;
  const ask = readAsk(unread, kind);
  if (!ask) return abstain("It isn't clear which quantity of the network is asked for.");
  const components = readComponents(unread, kind);
  const network = components.length > 1 ? readNetwork(unread, components) : null;
  if (!network) return abstain("The way that the components are joined isn't one that the solver reads.");
  const source = ask.unknown === kind.property || !kind.Y ? null : readSource(unread, kind);
  if (new Set(components.map(({ mark }) => mark)).size === 1) crossOut(unread, "identical|equal|each");
  crossOut(
    unread,
    anyOf([
      ...components.flatMap(({ mark, name }) => (name ? [mark, name] : mark)),
      COUNTS[components.length] || "two",
    ]),
  );
  const isNested = typeof network !== "number" && network.parts.length < components.length;
  if (isNested) crossOut(unread, `${COUNTS[components.length - 1] || "two"} (?:resistors|capacitors|inductors)`);
  const left = /(?:batterie|cell|source|supplie)s/.exec(unread.rest)?.[0] ?? leftover(unread, HARMLESS);
  if (left) return typeof left === "string" ? notUnderstood(left) : unused(left);

  const values = components.map(({ mark }, index) => given(`${kind.X}_${index + 1}`, measureAt(unread, mark)));
  if (values.some(({ value }) => value <= 0)) return abstain(`A ${kind.property} is given as zero or negative.`);
  const whole = reduce(network, values, kind);
  if (ask.unknown === kind.property && ask.place < 0) {
    return { name: `equivalent ${kind.property}`, result: whole.value, known: lineage(whole.value) };
  }
  const states = source ? distribute(whole, source, kind) : [];
  const wanted = states.find(([{ label }]) => label === (ask.place < 0 ? "eq" : String(ask.place + 1)));
  const result = wanted && pick(ask.unknown, wanted, kind);
  if (!result?.derivation)
    return abstain(`No chain of formulas leads from the given quantities to the ${ask.unknown}.`);
  const everything = states.flatMap((state) =>
    ["voltage", kind.flow, "power", "energy"].flatMap((name) => pick(name, state, kind) ?? []),
  );
  return { name: ask.unknown, result, known: everything.flatMap(lineage) };
}
