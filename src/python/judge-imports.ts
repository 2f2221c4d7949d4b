import { tokenize } from "./program.ts";

/** What online judges import unasked, so that programs written for them never do. */
const NAMES: Record<string, string> = {
  bisect: "bisect_left bisect_right insort insort_left insort_right",
  collections: "ChainMap Counter OrderedDict defaultdict deque namedtuple",
  copy: "deepcopy",
  functools: "cache cmp_to_key lru_cache partial reduce",
  heapq: "heapify heappop heappush heappushpop heapreplace nlargest nsmallest",
  itertools: "accumulate chain combinations count groupby islice pairwise permutations product starmap zip_longest",
  math: "ceil comb factorial floor gcd inf isqrt lcm log log10 log2 perm prod sqrt",
  operator: "add and_ itemgetter mul or_ sub xor",
  random: "choice randint shuffle",
  re: "",
  statistics: "mean median",
  string: "ascii_letters ascii_lowercase ascii_uppercase",
  sys: "maxsize",
};

/** The imports that a program takes for granted, as code to run before it. */
export function judgeImports(code: string): string {
  const words = tokenize(code).map(({ text }) => text);
  const isBound = (index: number): boolean =>
    words[index + 1] === "=" || /^(def|for|import)$/.test(words[index - 1] ?? "");
  const bound = new Set(words.filter((_, index) => isBound(index)));
  const free = new Set(words.filter((word, index) => words[index - 1] !== "." && !bound.has(word)));
  return Object.entries(NAMES)
    .flatMap(([module, names]) => {
      const used = names.split(" ").filter((name) => name !== "" && free.has(name));
      return [
        free.has(module) && `import ${module}\n`,
        used.length > 0 && `from ${module} import ${used.join(", ")}\n`,
      ];
    })
    .filter(Boolean)
    .join("");
}
