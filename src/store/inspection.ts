import { existsSync } from "node:fs";
import { UserError } from "../core/errors.ts";
import { isDamage, openDatabase, storeFailure } from "./database.ts";

/** `unpaid`: it holds work, but no model's answer. */
export type StoreState = "missing" | "empty" | "damaged" | "unpaid" | "paid";

/** Reads every page, since a run that met the damage halfway would have paid for the first half again. */
export async function stateOfStore(path: string): Promise<StoreState> {
  if (!existsSync(path)) return "missing";
  try {
    const { db, close } = await openDatabase(path, true);
    try {
      if (db.prepare("PRAGMA quick_check(1)").get().quick_check !== "ok") return "damaged";
      if (db.prepare("SELECT 1 FROM calls LIMIT 1").get()) return "paid";
      return db.prepare("SELECT 1 FROM outcomes LIMIT 1").get() ? "unpaid" : "empty";
    } finally {
      close();
    }
  } catch (error) {
    if (isDamage((error as Error).cause ?? error)) return "damaged";
    throw error instanceof UserError ? error : storeFailure(path, error);
  }
}
