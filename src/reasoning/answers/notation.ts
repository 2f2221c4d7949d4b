const GREEK: Record<string, string> = {
  alpha: "α",
  beta: "β",
  Delta: "Δ",
  epsilon: "ε",
  varepsilon: "ε",
  eta: "η",
  theta: "θ",
  lambda: "λ",
  mu: "μ",
  pi: "π",
  rho: "ρ",
  sigma: "σ",
  tau: "τ",
  phi: "φ",
  varphi: "φ",
  Phi: "Φ",
  omega: "ω",
  Omega: "Ω",
};
const COMMANDS = new Map(
  Object.entries({ ...GREEK, times: "*", cdot: "*", div: "/", pm: "±", approx: "≈", AA: "Å", circ: "°", degree: "°" }),
);
const WRAPPER = /\\(?:text\w*|math\w+|boxed|operatorname|mbox|rm|vec|si|num)\s*\{([^{}]*)\}/g;

/** Rewrites the innermost braces first, so that nested fractions and roots need no parser. */
function withoutBraces(text: string): string {
  let rest = text;
  for (let before = ""; before !== rest; ) {
    before = rest;
    rest = rest
      .replace(WRAPPER, "$1")
      .replace(/\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}/g, "(($1)/($2))")
      .replace(/\\sqrt\s*\{([^{}]*)\}/g, " sqrt($1)")
      .replace(/\^\s*\{([^{}]*)\}/g, "^($1)")
      .replace(/_\s*\{([^{}]*)\}/g, "_$1");
  }
  return rest.replace(/[{}]/g, "");
}

function withoutLatex(text: string): string {
  const bare = text
    .replace(/\\[()[\]]|\$|\\(?:left|right|displaystyle)\b|\\!/g, "")
    .replace(/\\[,;: ]|\\q?quad\b|~/g, " ")
    .replace(/\{,\}/g, ",")
    .replace(/\\%/g, "%")
    .replace(/\\([A-Za-z]+)/g, (whole, name: string) => COMMANDS.get(name) ?? whole);
  return withoutBraces(bare)
    .replace(/\\(sqrt|sin|cos|tan|ln|log|exp)/g, " $1")
    .replace(/\^\s*(?:\(\s*°\s*\)|°)/g, "°");
}

/** NFKC would turn 10⁻³ into 10−3 and 1½ into 11⁄2, so these are read before it runs. */
function withoutTypography(text: string): string {
  return text
    .replace(/[⁺⁻]?[⁰¹²³⁴-⁹]+/g, (power) => `^${power.normalize("NFKC")}`)
    .replace(/(\d*)([¼-¾⅐-⅞])/g, (_, whole: string, part: string) => `(${whole && `${whole}+`}${part})`)
    .replace(/[º˚]/g, "°")
    .normalize("NFKC")
    .replace(/[\u200b-\u200d\u2060\ufeff]/g, "")
    .replace(/[‐-—−]/g, "-")
    .replace(/[×·⋅∙∗✕]/g, "*")
    .replace(/[⁄∕÷]/g, "/")
    .replace(/[′’]/g, "'")
    .replace(/∆/g, "Δ")
    .replace(/\s+/g, " ")
    .replace(/√ ?(\d+(?:\.\d+)?|\p{L}\w*)/gu, " sqrt($1)")
    .replace(/√ ?/g, " sqrt")
    .replace(/π/g, " pi ")
    .replace(/μ (?=[A-Zmsg]b?\b)/g, "μ")
    .replace(/\b([kMm]) Ω/g, (whole, prefix: string) => (prefix === "m" ? whole : `${prefix}Ω`))
    .replace(/° (?=[CF]\b)/g, "°");
}

/** Writes every spelling of a power of ten as one number, so that `1 / 4 × 10^-5` divides by all of it. */
function withPlainNumbers(text: string): string {
  return text
    .replace(/ +/g, " ")
    .replace(/ ?\^+ ?/g, "^")
    .replace(/\^\( ?([+-]?) ?(\d+) ?\)/g, "^$1$2")
    .replace(/(?<![\w.,^])[1-9]\d{0,2}(?:,\d{3})+(?!\d)/g, (digits) => digits.replaceAll(",", ""))
    .replace(/(?<![\w.,^-])[1-9]\d{0,2}(?: \d{3})+(?![\d^])/g, (digits) => digits.replaceAll(" ", ""))
    .replace(/([\d)]|pi)(?: ?[.xX] ?| )(?=10\^)/g, "$1 * ")
    .replace(/(?<![\w.^]|\^[+-]|\d\/)(\d+(?:\.\d+)?) ?\* ?10\^([+-]?\d+)(?!\.?\d)/g, "$1e$2");
}

/** LaTeX, Markdown and Unicode mathematics as one plain notation. Prose passes through. */
export function plainNotation(text: string): string {
  const unmarked = text
    .replace(/(?<![\w)])\*\*(?=\S)(.+?)\*\*/g, "$1")
    .replace(/\*\*/g, "^")
    .replace(/`/g, "");
  return withPlainNumbers(withoutTypography(withoutLatex(unmarked))).trim();
}

/** "3 1/4" and "3\frac{1}{4}" as the sum that they are. It runs before `plainNotation`, which would see a product. */
export function withMixedNumbers(text: string): string {
  return text.replace(
    /(?<![\w.,^/{])(\d+)(?: +(\d+)\/(\d+)(?![\d^]|\.\d)|(?:\\,| )*\\[dt]?frac\{(\d+)\}\{(\d+)\})/g,
    (whole, units: string, ...parts: (string | undefined)[]) => {
      const [above, below] = [Number(parts[0] ?? parts[2]), Number(parts[1] ?? parts[3])];
      return above < below ? `(${units}+${above}/${below})` : whole;
    },
  );
}
