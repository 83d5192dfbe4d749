// Runs a TypeScript file of tests/, with the packages that are in the working directory.
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const outfile = join(process.cwd(), `${process.argv[2]}.mjs`);
await createRequire(outfile)("esbuild").build({
  entryPoints: [fileURLToPath(new URL(`tests/${process.argv[2]}.ts`, import.meta.url))],
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  sourcemap: "inline",
  outfile,
});
process.setSourceMapsEnabled(true);
await import(pathToFileURL(outfile).href);
