// Colours code off the main thread, where a slow grammar cannot delay typing or scrolling.

import type { Token } from "prismjs";

import type { Colour, Job, LineColours } from "./colours";
import { grammarChain } from "./grammars";

const files = import.meta.glob(
  "./prism-{core,bash,c,clike,clojure,cmake,cpp,csharp,css,dart,diff,docker,elixir,erlang,fortran,go,graphql,groovy,haskell,hcl,ini,java,javascript,json,jsx,julia,kotlin,llvm,lua,makefile,markdown,markup,markup-templating,nix,objectivec,ocaml,perl,php,powershell,protobuf,python,r,ruby,rust,scala,scss,solidity,sql,swift,toml,tsx,typescript,verilog,yaml,zig}.js",
  { base: "/node_modules/prismjs/components", exhaustive: true },
);
const load = (name: string) => files[`./prism-${name}.js`]?.();

// Prism reads its settings from this global, then takes it over.
const scope = self as unknown as { Prism: typeof import("prismjs") };
Object.assign(scope, { Prism: { manual: true, disableWorkerMessageHandler: true } });

const TOKEN_TYPES: Record<Colour, string> = {
  comment: "comment prolog doctype cdata shebang",
  string:
    "string char regex attr-value string-literal template-string triple-quoted-string url inserted code-snippet",
  keyword: "keyword directive directive-hash important atrule tag title deleted",
  function:
    "function function-definition function-variable macro-name annotation decorator attribute selector target",
  type: "class-name builtin type type-definition namespace lifetime-annotation",
  constant: "number boolean constant symbol attr-name key property variable",
  plain: "punctuation operator expression interpolation",
};
const colourOfType = new Map(
  Object.entries(TOKEN_TYPES).flatMap(([colour, types]) =>
    types.split(" ").map((type) => [type, colour as Colour]),
  ),
);

async function colour({ language, text }: Job) {
  const chain = grammarChain(language);
  for (const name of ["core", ...chain]) await load(name);
  const grammar = scope.Prism.languages[chain.at(-1) ?? ""];
  let line: LineColours = [];
  // A fragment may begin inside a block comment.
  const opening =
    chain.includes("clike") && /^\s*\*(\s|\/|$)|^(?:(?!\/[*/])[^"'`])*\s\*\//.test(text) ? "/* " : "";
  let column = -opening.length;
  const lines = [line];

  function walk(token: string | Token | (string | Token)[], colour: Colour) {
    if (Array.isArray(token)) return token.forEach((inner) => walk(inner, colour));
    if (typeof token !== "string") {
      const own = [token.type, token.alias]
        .flat()
        .map((type) => colourOfType.get(type))
        .find(Boolean);
      return walk(token.content, colour === "comment" ? colour : (own ?? colour));
    }
    token.split("\n").forEach((piece, index) => {
      if (index > 0) {
        lines.push((line = []));
        column = 0;
      }
      column += piece.length;
      const last = line.at(-1);
      if (last?.colour === colour) last.end = column;
      else if (piece) line.push({ end: column, colour });
    });
  }

  if (grammar) walk(scope.Prism.tokenize(opening + text, grammar), "plain");
  return lines;
}

onmessage = async ({ data: job }: MessageEvent<Job>) => {
  // Code whose grammar cannot be fetched is still readable without colours.
  postMessage({ id: job.id, lines: await colour(job).catch(() => []) });
};
