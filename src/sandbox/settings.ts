import { z } from "zod";

export const SandboxSettings = z.strictObject({
  backend: z
    .enum(["auto", "docker", "embedded"])
    .default("auto")
    .describe("Where code runs. auto is Docker when an engine answers and has the image, and else embedded."),
  image: z
    .string()
    .min(1)
    .optional()
    .describe("A Docker image with python3 3.10 or later. By default TUTORFORGE_IMAGE, or else python:3.14-slim."),
  packages: z
    .array(z.string().min(1))
    .optional()
    .describe("Installed once into an image for Docker: names such as pandas==2.2.3, wheels, or a requirements.txt."),
  memory_mb: z.int().min(128).max(2048).default(512).describe("The memory that a test may use, Python included."),
  clock_seconds: z
    .number()
    .positive()
    .max(600)
    .default(5)
    .describe("The CPU time that a test may spend in built-in code, where no steps are counted."),
});
export type SandboxSettings = z.infer<typeof SandboxSettings>;
