interface Schema {
  [keyword: string]: unknown;
  properties?: Record<string, Schema>;
  required?: string[];
}

function* nodesOf(schema: Schema): Generator<Schema> {
  yield schema;
  const named = [schema.properties, schema.$defs, schema.definitions].flatMap((group) => Object.values(group ?? {}));
  const listed = [schema.items, schema.anyOf, schema.allOf, schema.oneOf].flat();
  for (const child of [...named, ...listed]) if (child && typeof child === "object") yield* nodesOf(child as Schema);
}

const optionalIn = (node: Schema) => Object.keys(node.properties ?? {}).filter((key) => !node.required?.includes(key));
const isOpen = (node: Schema) => [node.type].flat().includes("object") && node.additionalProperties !== false;

/** Why OpenAI would refuse this schema with `strict: true`, if it would. */
export function strictSchemaError(schema: object): string | undefined {
  if ((schema as Schema).type !== "object") return `schema must be a JSON Schema of 'type: "object"'.`;
  for (const node of nodesOf(schema as Schema)) {
    const refused = ["allOf", "oneOf", "not", "if", "prefixItems", "propertyNames", "uniqueItems"].find(
      (key) => key in node,
    );
    if (refused) return `'${refused}' is not permitted.`;
    if (isOpen(node)) return "'additionalProperties' is required to be supplied and to be false.";
    const [missing] = optionalIn(node);
    if (missing) return `'required' must include every key in properties. Missing '${missing}'.`;
  }
}

const CLAUDE_REFUSES = [
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  ...["minLength", "maxLength", "maxItems", "uniqueItems", "prefixItems", "oneOf", "not"],
];

/** Why Claude would refuse this schema, if it would. */
export function claudeSchemaError(schema: object): string | undefined {
  const nodes = [...nodesOf(schema as Schema)];
  for (const node of nodes) {
    const refused = CLAUDE_REFUSES.find((key) => key in node);
    if (refused) return `For '${node.type}' type, property '${refused}' is not supported`;
    if (Number(node.minItems) > 1) return "For 'array' type, 'minItems' values other than 0 or 1 are not supported";
    if (isOpen(node)) return "For 'object' type, 'additionalProperties' must be explicitly set to false";
    if (node.anyOf && (node.type || node.properties)) return "'anyOf' cannot be combined with 'type' or 'properties'";
  }
  if (nodes.flatMap(optionalIn).length > 24) return "Schemas contain too many optional parameters (limit: 24)";
  const unions = nodes.filter((node) => node.anyOf || Array.isArray(node.type));
  if (unions.length > 16) return "Schemas contain too many parameters with union types (limit: 16)";
}
