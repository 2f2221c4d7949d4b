import { UserError } from "../core/errors.ts";
import type { SandboxSettings } from "../sandbox/settings.ts";
import type { Manifest } from "./manifest.ts";

/**
 * A corpus may be anyone's, so nothing is installed on its word. Its packages are used where the user has had the same
 * ones installed before. Otherwise the user names them, or an image that has them.
 */
export async function withRunsPackages(settings: SandboxSettings, { packages }: Manifest): Promise<SandboxSettings> {
  if (!packages?.length || settings.packages?.length) return settings;
  if (settings.backend !== "embedded") {
    const { imageOf, localImageId } = await import("../sandbox/docker.ts");
    const image = imageOf({ ...settings, packages });
    const built = await localImageId(image);
    if (built) return { ...settings, backend: "docker", image: built };
    if (settings.image) return settings;
  }
  throw new UserError(
    `This run's programs had packages in Docker: ${packages.map((name) => JSON.stringify(name)).join(", ")}. ` +
      "Nothing is installed unasked. If you trust them, give each with --packages, or set sandbox.image in --config.",
  );
}
