import { UserError } from "../../core/errors.ts";
import type { Named } from "../../core/records.ts";
import { SPLITS } from "../../core/split-names.ts";
import { groupBy } from "../../core/splits.ts";
import { isUnknownLicense } from "../../corpus/licenses.ts";
import type { Manifest } from "../../corpus/manifest.ts";
import { readRecords } from "../../corpus/reader.ts";
import { Level } from "../../reasoning/answer-row.ts";
import { TaskName } from "../../reasoning/router.ts";
import { splitDialogueId } from "../../tutoring/dialogue.ts";
import type { Placed } from "./examples.ts";

/** A record is kept if it matches one value of every filter. Case doesn't matter. */
export interface Filters {
  split?: readonly string[];
  task?: readonly string[];
  /** It applies to tutoring records only. */
  variant?: readonly string[];
  /** For either, "unknown" takes the inputs that name none. */
  source?: readonly string[];
  license?: readonly string[];
  /** How far an answer was verified. It applies to logic and physics records only. */
  level?: readonly string[];
  /** NAME=VALUE, of the inputs' extra columns. Each name is a filter of its own. */
  metadata?: readonly string[];
}
export type FilterName = keyof Filters;

type Facet = Exclude<FilterName, "metadata">;

const FILTERS: readonly Facet[] = ["task", "variant", "source", "license", "level", "split"];
const UNKNOWN = "unknown";
const VALUES_SHOWN = 20;

type Origin = Record<"source" | "license", string> & { metadata?: Named[] | undefined };
type Origins = Record<"cases" | "problems", Map<string, Origin>>;

async function readOrigins(dir: string): Promise<Origins> {
  const origins: Origins = { cases: new Map(), problems: new Map() };
  for (const kind of ["cases", "problems"] as const) {
    for await (const { row } of readRecords(dir, kind)) {
      const license = isUnknownLicense(row.license) ? UNKNOWN : row.license;
      origins[kind].set(row.id, { source: row.source || UNKNOWN, license, metadata: row.metadata });
    }
  }
  return origins;
}

/** A facet that a record doesn't have is left out. */
function facetsOf({ example, split }: Placed, origins: Origins | null): Partial<Record<Facet, string>> & Origin {
  const { task, source_id: id, verified_by } = example;
  const origin = (kind: keyof Origins, input: string): Origin =>
    origins?.[kind].get(input) ?? { source: UNKNOWN, license: UNKNOWN };
  if (task === "planning") return { split, task, ...origin("cases", id) };
  if (task !== "tutoring") return { split, task, level: verified_by[0] ?? "", ...origin("problems", id) };
  const { caseId, variant } = splitDialogueId(id);
  return { split, task, variant, ...origin("cases", caseId) };
}

const folded = (value: string): string => value.trim().toLowerCase();

/** A value is taken whole if it is known, since a source's name may hold a comma, and else as a list. */
function wantedValues(name: string, given: readonly string[], known: readonly string[]): Set<string> {
  const isKnown = new Set(known.map(folded));
  const values = given.flatMap((value) => (isKnown.has(folded(value)) ? [value] : value.split(",")));
  const stranger = values.find((value) => !isKnown.has(folded(value)));
  if (stranger === undefined) return new Set(values.map(folded));
  const choices = `${known.slice(0, VALUES_SHOWN).join(", ")}${known.length > VALUES_SHOWN ? ", …" : ""}`;
  throw new UserError(`--${name}: this corpus knows no "${stranger}". Give any of: ${choices}.`);
}

/** Gives a function that says whether an input's metadata matches. */
function metadataFilter(given: readonly string[], inputs: readonly Origin[]): (origin: Origin) => boolean {
  const known = groupBy(
    inputs.flatMap(({ metadata = [] }) => metadata),
    ({ name }) => folded(name),
  );
  const wanted = [...groupBy(given, (pair) => folded(pair.replace(/=.*/s, "")))].map(([name, pairs]) => {
    const values = known.get(name)?.map(({ value }) => value);
    if (!values || pairs.some((pair) => !pair.includes("="))) {
      const names = known.size > 0 ? `This corpus has: ${[...known.keys()].join(", ")}.` : "This corpus has none.";
      throw new UserError(`--metadata ${pairs[0]}: give NAME=VALUE, for an extra column of the inputs. ${names}`);
    }
    const asked = pairs.map((pair) => pair.slice(pair.indexOf("=") + 1));
    return { name, values: wantedValues(`metadata ${name}`, asked, [...new Set(values)]) };
  });
  return ({ metadata = [] }) =>
    wanted.every(({ name, values }) =>
      metadata.some((own) => folded(own.name) === name && values.has(folded(own.value))),
    );
}

/** Gives a function that names the first filter to leave a record out, or null if it is kept. */
export async function compileFilters(
  dir: string,
  manifest: Manifest,
  filters: Filters,
): Promise<(placed: Placed) => FilterName | null> {
  const origins =
    filters.source?.length || filters.license?.length || filters.metadata?.length ? await readOrigins(dir) : null;
  const inputs = origins ? [...origins.cases.values(), ...origins.problems.values()] : [];
  const known: Record<Facet, readonly string[]> = {
    split: SPLITS,
    task: ["tutoring", "planning", ...TaskName.options],
    variant: Object.keys(manifest.settings.tutoring.variants),
    source: [...new Set(inputs.map(({ source }) => source))],
    license: [...new Set(inputs.map(({ license }) => license))],
    level: Level.options,
  };
  const active = FILTERS.map((name) => ({ name, wanted: wantedValues(name, filters[name] ?? [], known[name]) })).filter(
    ({ wanted }) => wanted.size > 0,
  );
  const matchesMetadata = metadataFilter(filters.metadata ?? [], inputs);
  return (placed) => {
    const facets = facetsOf(placed, origins);
    const excludes = ({ name, wanted }: (typeof active)[number]): boolean =>
      facets[name] !== undefined && !wanted.has(folded(facets[name]));
    return active.find(excludes)?.name ?? (matchesMetadata(facets) ? null : "metadata");
  };
}
