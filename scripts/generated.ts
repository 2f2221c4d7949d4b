// Rewrites what is derived from the code: schemas/, and the docs' diagrams.
import { writeFileSync } from "node:fs";
import { jsonSchemas } from "../src/config/json-schemas.ts";
import { packagePath } from "../src/core/package.ts";
import { pagesWithDiagrams } from "./diagrams.ts";

for (const [name, text] of Object.entries(jsonSchemas())) writeFileSync(packagePath("schemas", name), text);
for (const [name, text] of Object.entries(await pagesWithDiagrams())) writeFileSync(packagePath("docs", name), text);
