import { readFileSync } from "node:fs";
import { packagePath } from "../src/core/package.ts";
import { answerGraph } from "../src/reasoning/graph.ts";
import { dialogueGraph, planGraph, profileGraph } from "../src/tutoring/graph.ts";

const GRAPHS = {
  "tutoring.md": { plan: planGraph, profile: profileGraph, dialogue: dialogueGraph },
  "reasoning.md": { answer: answerGraph },
};

/** The pages that show a graph, each with the Mermaid block under `<!-- graph: NAME -->` drawn afresh. */
export async function pagesWithDiagrams(): Promise<Record<string, string>> {
  const pages: Record<string, string> = {};
  for (const [page, graphs] of Object.entries(GRAPHS)) {
    let text = readFileSync(packagePath("docs", page), "utf8");
    for (const [name, graph] of Object.entries(graphs)) {
      const block = new RegExp(`(<!-- graph: ${name} -->\\s*\`\`\`mermaid\\n)[^\`]*`);
      if (!block.test(text)) throw new Error(`docs/${page} has no Mermaid block under <!-- graph: ${name} -->.`);
      const diagram = (await graph.draw()).replaceAll("&nbsp;", "").replaceAll("\t", "  ");
      text = text.replace(block, (_, opening) => opening + diagram);
    }
    pages[page] = text;
  }
  return pages;
}
