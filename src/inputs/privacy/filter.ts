import { contentHash } from "../../core/hash.ts";
import type { Store } from "../../store/store.ts";
import { savePool } from "../draft.ts";
import type { Found, FoundCase } from "../readers/found.ts";
import { readSource, type Source } from "../readers/sources.ts";
import type { ImportSettings } from "../settings.ts";
import { earlierWorkIn } from "./earlier-work.ts";
import type { PrivacyFindings, PrivateRow } from "./findings.ts";
import { lineStillNaming, redactProgram, redactText, type Surroundings } from "./redact.ts";
import { surroundingsOf, withoutPeople } from "./removal.ts";
import { isSubmission, namesBelow, surveyOf } from "./survey.ts";
import type { Detail } from "./words.ts";

/** In a case's `origins`, when a real student wrote its buggy program. */
export const BY_A_STUDENT = { name: "buggy_code.author", value: "student" } as const;

export interface PrivacyOptions {
  settings: ImportSettings;
  /** Other runs that this one draws on. */
  reuse?: readonly Store[];
  /** Removes people from the cases that an earlier release made, too. */
  upgrade?: boolean | undefined;
}

/** Stands between the readers and everything else: no program is stored, run or sent before it has been through. */
export interface PrivacyFilter {
  /** What a source holds, without people. A case has the id that `claim` gives. */
  read(source: Source, claim: (found: FoundCase) => string): AsyncGenerator<Found>;
  finish(): Promise<PrivacyFindings>;
}

export async function openPrivacyFilter(
  sources: readonly Source[],
  store: Store,
  { settings, reuse = [], upgrade = false }: PrivacyOptions,
): Promise<PrivacyFilter> {
  const survey = await surveyOf(sources, settings);
  const earlier = await earlierWorkIn(store, reuse, upgrade);
  const removed = { name: 0, email: 0, id: 0, phone: 0 };
  const findings: PrivacyFindings = { rows: [], students: new Set(), kept: new Set(), stillNaming: new Set(), removed };
  const namesSomeone = (text: string): boolean => redactText(text, survey).removed.length > 0;
  let unreadFiles = 0;

  function note(id: string, place: string, details: readonly Detail[]): void {
    const counts: PrivateRow["removed"] = {};
    for (const kind of details) {
      counts[kind] = (counts[kind] ?? 0) + 1;
      removed[kind]++;
    }
    findings.rows.push({ id, place, removed: counts });
  }

  /** An id that names its student gives way to one made from the case's content. */
  async function unnamed(found: FoundCase): Promise<FoundCase> {
    const { id, source } = found.draft;
    const own = id.replace(/-[\da-f]{8}$/, "");
    const isNamed = isSubmission(found) && own !== (found.task || source) && namesSomeone(own);
    return isNamed && (await earlier.statusOf(id)) === "new" ? { ...found, draft: { ...found.draft, id: "" } } : found;
  }

  async function* read(source: Source, claim: (found: FoundCase) => string): AsyncGenerator<Found> {
    if (survey.rosters.has(source.path)) return;
    // Pools wait here, so that the store sees them only without their people.
    const pools = new Map<string, readonly string[]>();
    const saved = new Map<string, string>();
    const hidden = `${source.name}/(a submission)`;
    const hasStudents = survey.withStudents.has(source.path);

    async function poolFor(pool: string, around: Surroundings, isKept: boolean): Promise<string> {
      const key = `${pool} ${isKept}`;
      if (!saved.has(key)) {
        const given = pools.get(pool) ?? [];
        const programs = given
          .map((code) => redactProgram(code, around, true).text)
          .filter((code) => lineStillNaming(code, around) === 0);
        saved.set(key, await savePool(store, isKept ? given : [...new Set(programs)]));
      }
      return saved.get(key) as string;
    }

    async function filtered(given: FoundCase): Promise<Found> {
      const isStudents = isSubmission(given);
      const { people: _people, ...draft } = given.draft;
      const id = claim(await unnamed(given));
      const isKept = (await earlier.statusOf(id)) === "kept";
      const fileName = isStudents ? namesBelow(source, draft.place).join("/") : "";
      const place = fileName !== "" && !isKept ? hidden : draft.place;
      const found = { ...given, draft: { ...draft, id, place } };
      const around = surroundingsOf(found, survey);
      const removal = withoutPeople(found, around, isStudents);
      const pool = await poolFor(draft.pool, around, isKept);
      const isMarked = draft.origins.some(({ name }) => name === BY_A_STUDENT.name);
      if (isStudents || isMarked) findings.students.add(id);
      if (isKept) {
        findings.kept.add(id);
        if (removal.removed.length > 0 || removal.obstacle !== "" || namesSomeone(fileName))
          findings.stillNaming.add(id);
        return { ...found, draft: { ...found.draft, pool } };
      }
      if (place !== draft.place || id !== (draft.id || id) || removal.removed.length > 0)
        note(id, draft.place, removal.removed);
      if (removal.obstacle !== "") return { kind: "fault", id, place, check: "names-nobody", reason: removal.obstacle };
      const origins = isStudents && !isMarked ? [...draft.origins, BY_A_STUDENT] : draft.origins;
      return { ...removal.found, draft: { ...removal.found.draft, origins, pool } };
    }

    /** A reader's message may quote a submission's path. */
    function message(text: string): string {
      const paths = survey.withStudents.get(source.path) ?? [];
      return hasStudents
        ? redactText(
            paths.reduce((rest, path) => rest.replaceAll(path, hidden), text),
            survey,
          ).text
        : text;
    }

    function fault(found: Found & { kind: "fault" }): Found {
      const isFile = hasStudents && namesBelow(source, found.place).length > 0;
      if (!isFile && !(hasStudents && namesSomeone(found.id))) return { ...found, reason: message(found.reason) };
      const id = `unread-${++unreadFiles}`;
      note(id, found.place, []);
      return { ...found, id, place: isFile ? hidden : found.place, reason: message(found.reason) };
    }

    async function keepPool(programs: readonly string[]): Promise<string> {
      const address = programs.length === 0 ? "" : contentHash(programs);
      pools.set(address, programs);
      return address;
    }

    for await (const found of readSource(source, { settings, savePool: keepPool })) {
      if (found.kind === "case") yield await filtered(found);
      else if (found.kind === "fault") yield fault(found);
      else yield found.kind === "note" ? { ...found, note: message(found.note) } : found;
    }
  }

  return {
    read,
    async finish() {
      await earlier.save();
      return findings;
    },
  };
}
