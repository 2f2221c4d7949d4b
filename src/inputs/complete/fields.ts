import type { Case } from "../../cases/case.ts";
import { namedList } from "../../core/records.ts";
import type { DraftCase } from "../draft.ts";
import type { Doubt } from "./choice.ts";

export type Origin = "copied" | "derived" | "generated" | "executed";

/** Without `place`, above all: a row that moves in its file is still the same work. */
export function caseOf({ place, reference, pool, people, ...kase }: DraftCase): Case {
  return kase;
}

export function withOrigins(kase: Case, origins: Readonly<Record<string, Origin | Doubt>>): Case {
  const others = kase.origins.filter(({ name }) => !Object.hasOwn(origins, name));
  return { ...kase, origins: [...others, ...namedList(origins)] };
}
