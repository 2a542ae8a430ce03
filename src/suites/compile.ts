import { readFile } from "node:fs/promises";
import { createRequire, isBuiltin } from "node:module";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { BuildFailure, Loader, Plugin } from "esbuild";
import { SetupError } from "../core/errors.js";

/** An eval file with the project's own modules, as one ES module that can be loaded from any folder. */
export interface CompiledEval {
  file: string;
  code: string;
  /** The files that went into it. */
  sources: string[];
}

const FILE_FACTS = {
  "import.meta.url": "__trialgateFile.url",
  "import.meta.filename": "__trialgateFile.path",
  "import.meta.dirname": "__trialgateFile.folder",
  __filename: "__trialgateFile.path",
  __dirname: "__trialgateFile.folder",
};

const preludes = new Map<string, string>();

/** From now on, this eval file is compiled with a script that runs before anything that it imports. */
export function runAheadOf(file: string, script: string): void {
  preludes.set(file, `import ${JSON.stringify(`data:text/javascript,${encodeURIComponent(script)}`)}; `);
}

/** `library` is the file that "trialgate" stands for, so that the eval file and the runner share one copy. */
export async function compileEval(file: string, library: string): Promise<CompiledEval> {
  // Required, because an import would first scan all of esbuild's source for its exports.
  const esbuild: typeof import("esbuild") = createRequire(import.meta.url)("esbuild");
  const entry = resolve(file);
  try {
    const { outputFiles, metafile } = await esbuild.build({
      entryPoints: [entry],
      bundle: true,
      write: false,
      metafile: true,
      format: "esm",
      platform: "node",
      target: `node${process.versions.node}`,
      // Without this, esbuild prefers a package's build for bundlers, which Node may not be able to load.
      conditions: [],
      sourcemap: "inline",
      sourcesContent: false,
      sourceRoot: `${pathToFileURL(process.cwd()).href}/`,
      loader: { ".md": "text" },
      define: FILE_FACTS,
      banner: {
        js: `${preludes.get(file) ?? ""}import { createRequire as __trialgateRequire } from "node:module"; const require = __trialgateRequire(${JSON.stringify(entry)});`,
      },
      logLevel: "silent",
      plugins: [leavePackagesToNode(library), keepFileLocations],
    });
    return { file, code: outputFiles.map(({ text }) => text).join(""), sources: Object.keys(metafile.inputs) };
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (!errors) throw error;
    throw new SetupError(
      errors.map(({ text, location }) => ({
        file: location?.file ?? file,
        line: location?.line,
        message: `${text}.`,
        remedy: text.startsWith("Could not resolve") ? "Check the path, or install the package." : "Correct the code.",
      })),
    );
  } finally {
    // Its process would otherwise hold its memory for the whole run.
    esbuild.stop();
  }
}

/** Installed packages are loaded by Node itself, from where the importing file would find them. */
function leavePackagesToNode(library: string): Plugin {
  const alreadyAsked = Symbol();
  return {
    name: "packages",
    setup(build) {
      build.onResolve({ filter: /^[^./]/ }, async ({ path, kind, resolveDir, importer, pluginData }) => {
        if (pluginData === alreadyAsked || kind === "entry-point" || isBuiltin(path)) return undefined;
        const external = (target: string): { path: string; external: true } => ({
          path: kind.startsWith("require") ? target : pathToFileURL(target).href,
          external: true,
        });
        if (path === "trialgate") return external(library);
        const found = await build.resolve(path, { kind, resolveDir, importer, pluginData: alreadyAsked });
        return /[\\/]node_modules[\\/].*\.(?:[cm]?js|node)$/.test(found.path) ? external(found.path) : undefined;
      });
    },
  };
}

/** In a bundle, `import.meta.url` and its kin would all point at the output. */
const keepFileLocations: Plugin = {
  name: "locations",
  setup(build) {
    build.onLoad({ filter: /\.[cm]?[jt]sx?$/ }, async ({ path }) => {
      const source = await readFile(path, "utf8");
      if (!/import\.meta|__dirname|__filename/.test(source)) return undefined;
      const facts = JSON.stringify({ url: pathToFileURL(path).href, path, folder: dirname(path) });
      // On the first line, so that line numbers stay.
      const contents = `const __trialgateFile = ${facts}; ${source.replace(/^\uFEFF?#!/, "//")}`;
      return { contents, loader: path.replace(/.*\.[cm]?/s, "") as Loader };
    });
  },
};
