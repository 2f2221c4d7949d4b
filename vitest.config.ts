import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** These take minutes. Started last, they would run alone while the other cores wait. */
const LONGEST = /training\/stages|generate\/cli|worker\/queue|billing|release\/upgrade/;

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isLong = ({ moduleId }: TestSpecification): number => Number(LONGEST.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a));
  }
}

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: Math.min(4, availableParallelism()),
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        extends: true,
        // Files share their worker's modules and its Pyodide, so a quick test mocks no module.
        test: { name: "quick", include: ["test/**/*.test.ts"], exclude: ["test/**/*.slow.test.ts"], isolate: false },
      },
      {
        extends: true,
        test: { name: "slow", include: ["test/**/*.slow.test.ts"], testTimeout: 900_000, hookTimeout: 900_000 },
      },
    ],
  },
});
