import { closeSync, openSync, readSync, statSync } from "node:fs";
import type { Feature, Shape } from "../../corpus/features.ts";

type Library = typeof import("hyparquet-writer");
type SchemaElement = ConstructorParameters<Library["ParquetWriter"]>[0]["schema"][number];

const CREATED_BY = "tutorforge export";
/** The writer's name is near the end of a file's footer. */
const TAIL_BYTES = 4096;
/** Rows are held until there are this many, and the Hub's viewer reads a whole group to show one. */
const ROWS_IN_A_GROUP = 500;

const LEAVES: Record<string, Omit<SchemaElement, "name">> = {
  string: { type: "BYTE_ARRAY", converted_type: "UTF8" },
  bool: { type: "BOOLEAN" },
  int64: { type: "INT64" },
  float64: { type: "DOUBLE" },
};

function itemShape(list: string | Feature[] | Shape): Shape {
  return typeof list === "string" ? { dtype: list } : Array.isArray(list) ? { struct: list } : list;
}

/** Parquet's schema is a tree, listed depth first. Without one, the library writes a list of objects as JSON text. */
function elementsOf(name: string, shape: Shape): SchemaElement[] {
  const own = { name, repetition_type: "OPTIONAL" } as const;
  if ("dtype" in shape) return [{ ...own, ...LEAVES[shape.dtype] }];
  if ("struct" in shape) {
    return [{ ...own, num_children: shape.struct.length }, ...shape.struct.flatMap((f) => elementsOf(f.name, f))];
  }
  return [
    { ...own, converted_type: "LIST", num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    ...elementsOf("element", itemShape(shape.list)),
  ];
}

function cellOf(value: unknown, shape: Shape): unknown {
  if (value === null || value === undefined) return null;
  if ("dtype" in shape) return shape.dtype === "int64" ? BigInt(value as number) : value;
  if ("list" in shape) return (value as unknown[]).map((item) => cellOf(item, itemShape(shape.list)));
  return Object.fromEntries(shape.struct.map((field) => [field.name, cellOf(Object(value)[field.name], field)]));
}

export interface ParquetFile {
  add(row: object): Promise<void>;
  finish(): Promise<void>;
}

export async function openParquetFile(path: string, columns: readonly Feature[]): Promise<ParquetFile> {
  const { fileWriter, ParquetWriter } = await import("hyparquet-writer");
  const schema = [
    { name: "root", num_children: columns.length },
    ...columns.flatMap((column) => elementsOf(column.name, column)),
  ];
  const writer = new ParquetWriter({ writer: fileWriter(path), schema, statistics: false, createdBy: CREATED_BY });
  const held: object[] = [];
  async function flush(): Promise<void> {
    const rows = held.splice(0);
    const columnData = columns.map((column) => ({
      name: column.name,
      data: rows.map((row) => cellOf(Object(row)[column.name], column)),
    }));
    if (rows.length > 0) await writer.write({ columnData });
  }
  return {
    async add(row) {
      if (held.push(row) >= ROWS_IN_A_GROUP) await flush();
    },
    async finish() {
      await flush();
      await writer.finish();
    },
  };
}

export function isExportedParquet(path: string): boolean {
  const { size } = statSync(path);
  const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
  const descriptor = openSync(path, "r");
  try {
    readSync(descriptor, tail, 0, tail.length, size - tail.length);
  } finally {
    closeSync(descriptor);
  }
  return tail.subarray(-4).toString() === "PAR1" && tail.includes(CREATED_BY);
}
