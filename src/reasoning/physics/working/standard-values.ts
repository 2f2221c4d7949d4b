import { readNumber } from "./line.ts";
import { plainArithmetic, type WrittenNumber } from "./numbers.ts";

/** Values, and what a question must mention before they may be used. */
type Entry = readonly [values: string, cue?: RegExp];

/** By the symbols that a step may leave them as. */
export const PHYSICAL_CONSTANTS: Readonly<Record<string, string>> = {
  g: "9.80665 m/s^2",
  G: "6.6743e-11 m^3/(kg*s^2)",
  c: "2.99792e8 m/s",
  h: "6.62607e-34 J*s",
  ħ: "1.054572e-34 J*s",
  e: "1.602177e-19 C",
  k: "8.98755e9 N*m^2/C^2",
  kB: "1.380649e-23 J/K",
  NA: "6.02214e23 mol^-1",
  R: "8.31446 J/(mol*K)",
  F: "96485.3 C/mol",
  σ: "5.67037e-8 W/(m^2*K^4)",
  ε0: "8.85419e-12 F/m",
  μ0: "1.256637e-6 H/m",
  me: "9.10938e-31 kg",
  mp: "1.672622e-27 kg",
  mn: "1.674927e-27 kg",
  a0: "5.29177e-11 m",
};

const STANDARD_VALUES: readonly Entry[] = [
  ["10 m/s^2; 9.81 m/s^2; 32.2 ft/s^2; 1.660539e-27 kg; 1.097373e7 m^-1; 2.897772e-3 m*K; 1e-7 H/m"],
  ["0.082057 L*atm/(mol*K); 0.083145 L*bar/(mol*K); 1.987 cal/(mol*K); 62.364 L*Torr/(mol*K)", /mol|gas/i],
  ["4.135668e-15 eV*s; 8.617333e-5 eV/K; 1239.84 eV*nm; 13.606 eV; 0.695 cm^-1/K", /eV|photon|hydrogen|cm\^-1/],
  ["0.511 MeV; 938.272 MeV; 939.565 MeV; 931.494 MeV; 1.007276 u; 1.008665 u", /electron|proton|neutron|nucle|MeV/i],
  ["298.15 K; 273.15 K; 101325 Pa; 1e5 Pa; 22.414 L/mol; 24.79 L/mol", /gas|mol|standard|STP|atmospher|pressure/i],
  ["4184 J/(kg*K); 4200 J/(kg*K); 75.3 J/(mol*K); 1000 kg/m^3; 997 kg/m^3; 1.333", /water|H_?2 ?O/i],
  ["2090 J/(kg*K); 2100 J/(kg*K); 334 kJ/kg; 6.01 kJ/mol; 917 kg/m^3; 273.15 K", /\bice\b|freez|melt|H_?2 ?O/i],
  ["2257 kJ/kg; 40.66 kJ/mol; 2010 J/(kg*K); 373.15 K", /steam|boil|vapo|H_?2 ?O/i],
  ["1.225 kg/m^3; 1.29 kg/m^3; 28.97 g/mol; 1.4", /\bair\b|diatomic/i],
  ["343 m/s; 340 m/s; 1e-12 W/m^2", /sound|echo|decibel|dB/i],
  [
    "5.972e24 kg; 6371 km; 6378 km; 3.986e14 m^3/s^2; 7.292e-5 rad/s; 86164 s; 86400 s",
    /earth|satellite|orbit|latitude/i,
  ],
  ["1.989e30 kg; 6.96e8 m; 1.496e11 m; 1.327e20 m^3/s^2; 3.156e7 s", /\bsun\b|solar|orbit|planet|comet/i],
  ["7.35e22 kg; 1737 km; 3.844e8 m; 1.62 m/s^2", /moon|lunar/i],
  ["25 cm", /magnif|near point|microscope/i],
];

/** Numbers that change a unit, or that the question's words imply. They are no data, so no answer rests on them alone. */
const CONVERSIONS: readonly Entry[] = [
  ["90°; 180°; 360°; 90; 180; 360", /°|degree|angle|perpendicular|rad|rev|circ/i],
  ["30°; 45°; 60°; 120°; 135°", /triangle|square|hexagon|perpendicular|range/i],
  ["60; 3600; 60 s; 60 min; 3600 s", /second|minute|hour|\b(?:s|min|h|hrs?|rpm|mph|kWh|[ap]\.?m)\b/i],
  ["24; 86400; 1440; 24 h", /day|daily|night/i],
  ["12", /month|year|annual|inch|f[eo]{2}t|\bft\b|noon|midnight|\b[ap]\.?m\b/i],
  ["7; 5; 7 day; 5 day", /week|(?:mon|tues|wednes|thurs|fri|satur|sun)day/i],
  [
    "4; 28; 29; 30; 31; 4 week; 30 day; 31 day",
    /month|january|february|march|april|\bmay\b|june|july|august|(?:septem|octo|novem|decem)ber/i,
  ],
  ["52; 365; 365.25; 366; 3.156e7; 52 week; 365 day; 12 month", /year|annual|\byr\b/i],
  ["3.6", /km ?\/ ?h|kph|per hour|kWh/i],
  ["273.15; 273.15 K", /°C|celsius|kelvin|\bK\b/i],
  ["32; 1.8; 5; 9; 459.67", /°F|fahrenheit/i],
  ["101325; 1.01325; 101.325; 760; 133.322; 750.06", /atm|torr|mmHg|\bbar\b/i],
  ["4.184", /cal/i],
  ["746", /horsepower|\bhp\b/i],
  ["3; 36; 2.54; 0.3048; 5280; 1760; 1609.34; 1.609", /inch|f[eo]{2}t|\bft\b|yard|mile/i],
  ["16; 2000; 0.4536; 2.205", /pound|ounce|\b(?:lbs?|oz|tons?)\b/i],
  ["4; 8; 16; 128; 3.785", /gallon|quart|pint|cup/i],
  ["25; 5; 0.25; 0.05; 4; 20", /quarter|nickel|dime|penn|coin/i],
];

const ATOMIC_WEIGHTS = new Map(
  (
    "H 1.008,He 4.003,Li 6.94,B 10.81,C 12.011,N 14.007,O 15.999,F 18.998,Ne 20.18,Na 22.99,Mg 24.305,Al 26.98," +
    "Si 28.09,P 30.97,S 32.06,Cl 35.45,Ar 39.95,K 39.1,Ca 40.08,Cr 52,Mn 54.94,Fe 55.85,Ni 58.69,Cu 63.55,Zn 65.38," +
    "Br 79.9,Kr 83.8,Ag 107.87,Sn 118.71,I 126.9,Xe 131.29,Ba 137.33,Au 196.97,Hg 200.59,Pb 207.2,U 238.03"
  )
    .split(",")
    .map((entry) => [entry.split(" ")[0], Number(entry.split(" ")[1])]),
);
const SUBSTANCES = (
  "water H2O,ice H2O,steam H2O,hydrogen H2,helium He,nitrogen N2,oxygen O2,neon Ne,argon Ar,carbon C,dioxide CO2," +
  "methane CH4,ethane C2H6,propane C3H8,butane C4H10,benzene C6H6,ethanol C2H6O,methanol CH4O,ammonia NH3," +
  "glucose C6H12O6,sucrose C12H22O11,salt NaCl,sodium Na,iron Fe,copper Cu,tin Sn,lead Pb,mercury Hg,silver Ag,gold Au"
)
  .split(",")
  .map((entry) => entry.split(" "));

/** The molar masses of the substances that a question names, and of their elements. */
function molarMasses(question: string): string[] {
  const written =
    question
      .replace(/_(\d+) ?/g, "$1 ")
      .replace(/(\d) (?=[A-Z])/g, "$1")
      .match(/\b(?:[A-Z][a-z]?\d*)+\b/g) ?? [];
  const named = SUBSTANCES.flatMap(([name, formula = ""]) =>
    new RegExp(`\\b${name}\\b`, "i").test(question) ? [formula] : [],
  );
  return [...written.filter((formula) => formula.length > 1), ...named].flatMap((formula) => {
    const atoms = [...formula.matchAll(/([A-Z][a-z]?)(\d*)/g)].map(([, element, count]) => ({
      weight: ATOMIC_WEIGHTS.get(element) ?? Number.NaN,
      count: Number(count || 1),
    }));
    const total = atoms.reduce((sum, { weight, count }) => sum + weight * count, 0);
    return Number.isNaN(total)
      ? []
      : [total, ...atoms.map(({ weight }) => weight)].flatMap((mass) => [`${mass} g/mol`, `${mass} u`]);
  });
}

const quantities = (texts: readonly string[]): WrittenNumber[] =>
  texts.flatMap((text) => readNumber(plainArithmetic(text)) ?? []);

function cued(entries: readonly Entry[], question: string): string[] {
  return entries.flatMap(([values, cue]) => (!cue || cue.test(question) ? values.split("; ") : []));
}

/** The constants and standard values that a question in plain notation leaves its reader to know. */
export function standardValues(question: string): WrittenNumber[] {
  return quantities([
    ...Object.values(PHYSICAL_CONSTANTS),
    ...cued(STANDARD_VALUES, question),
    ...molarMasses(question),
  ]);
}

export function conversions(question: string): WrittenNumber[] {
  return quantities(cued(CONVERSIONS, question));
}
