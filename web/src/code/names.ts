// What counts as one name, which is what a click looks up.

const PLAIN = /[\p{L}_$][\p{L}\p{M}\p{N}_$]*/gu;
/** `empty?` and `save!`, but not the `a!` of `a!=b`. */
const SUFFIXED = new RegExp(`${PLAIN.source}(?:[?!](?![=~]))?`, "gu");
const HYPHENATED = /[\p{L}_][\p{L}\p{M}\p{N}_?!-]*/gu;

const LANGUAGES: [RegExp, string[]][] = [
  [SUFFIXED, ["Crystal", "Elixir", "Julia", "Ruby"]],
  [HYPHENATED, ["Clojure", "Common Lisp", "Emacs Lisp", "PowerShell", "Racket", "Scheme"]],
];

export interface Name {
  start: number;
  text: string;
}

export function namesIn(line: string, language: string): Name[] {
  const pattern = LANGUAGES.find(([, languages]) => languages.includes(language))?.[0] ?? PLAIN;
  // The letters of a number such as 0xff are no name.
  return [...line.matchAll(pattern)]
    .filter(({ index }) => !/\d/.test(line[index - 1] ?? ""))
    .map(({ index, 0: text }) => ({ start: index, text }));
}
