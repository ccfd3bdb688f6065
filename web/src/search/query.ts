// Edits to a query's text, for the controls that stand for parts of it.

import { escapeRegex } from "../code/text";

export interface Search {
  q: string;
  mode?: "exact" | "regex";
  matchesCase: boolean;
}

const TOKEN = /(?:-?(?:[a-z]+:)?"(?:\\.|[^"\\])+"|-?\/(?![ *])(?:\\.|[^/\\])+\/)(?=\s|$)|\S+/g;
const FILTER =
  /^-?(?:repo|r|org|user|file|f|path|filename|ext|extension|lang|language|l|rev|branch|b|is|case):(?!:|\/\/)./;

const HISTORY_TYPE = /^type:(?:commit|diff)$/;
/** These are filters only in a search of history. */
const COMMIT_FILTER = /^-?(?:author|before|until|after|since|message|msg):(?!:|\/\/)./;

const tokens = (q: string) => [...q.matchAll(TOKEN)];

/** Tells the filters of a query from its text. */
function filterTest(q: string) {
  const isHistory = tokens(q).some(([token]) => HISTORY_TYPE.test(token));
  return (token: string) =>
    FILTER.test(token) || (isHistory && COMMIT_FILTER.test(token)) || HISTORY_TYPE.test(token);
}

export function searchOf({ searchParams }: URL): Search {
  const mode = searchParams.get("mode");
  return {
    q: searchParams.get("q") ?? "",
    mode: mode === "exact" || mode === "regex" ? mode : undefined,
    matchesCase: searchParams.has("case"),
  };
}

export const parametersOf = ({ q, mode, matchesCase }: Search) => ({
  q,
  mode,
  case: matchesCase ? "yes" : undefined,
});

const quote = (text: string) => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** The query for the server: the switches apply to the text between any leading and trailing filters. */
export function compile({ q, mode, matchesCase }: Search) {
  const isFilter = filterTest(q);
  const words = tokens(q).filter(([token]) => !isFilter(token));
  const [first, last] = [words[0], words.at(-1)];
  let query = q.trim();
  if (mode && first && last) {
    const end = last.index + last[0].length;
    const text = q.slice(first.index, end);
    const pattern = text
      .replace(/^\/(.+)\/$/, "$1")
      .replace(/\\.|\//g, (found) => (found === "/" ? "\\/" : found));
    query = q.slice(0, first.index) + (mode === "exact" ? quote(text) : `/${pattern}/`) + q.slice(end);
  }
  return matchesCase && query ? withFilter(query, "case:yes") : query;
}

export const filtersOf = (q: string) =>
  tokens(q)
    .map(([token]) => token)
    .filter(filterTest(q));

export function filterFor(name: "repo" | "file" | "lang" | "rev", value: string) {
  const text = {
    repo: `^${escapeRegex(value)}$`,
    file: `^${escapeRegex(value)}/`,
    lang: value.toLowerCase(),
    rev: value,
  }[name];
  return `${name}:${/[\s"]/.test(text) ? quote(text) : text}`;
}

/** `OR` binds loosest, so alternatives are bracketed for the filter to hold for them all. */
export function withFilter(q: string, filter: string) {
  let depth = 0;
  const hasAlternatives = tokens(q).some(([token]) => {
    if (!/^-?["/]/.test(token)) depth += token.split("(").length - token.split(")").length;
    return token === "OR" && depth === 0;
  });
  return `${hasAlternatives ? `(${q.trim()})` : q.trim()} ${filter}`;
}

export function withoutFilter(q: string, filter: string) {
  return tokens(q)
    .filter(([token]) => token === filter)
    .reduceRight((rest, { index }) => rest.slice(0, index).trimEnd() + rest.slice(index + filter.length), q)
    .trim();
}

export const replacingFilter = (q: string, filter: string, other: string) =>
  q.replace(TOKEN, (token) => (token === filter ? other : token));

/** Replaces a word or a run of words outside the filters, with any `~N` after it. */
export function corrected(q: string, typed: string, found: string) {
  const words = typed.split(/\s+/).map(escapeRegex).join("\\s+");
  // Filters may stand between the words. Blanks of their length keep every other word in its place.
  const isFilter = filterTest(q);
  const text = q.replace(TOKEN, (token) => (isFilter(token) ? " ".repeat(token.length) : token));
  const runs = [...text.matchAll(new RegExp(`(?<!\\w)${words}(?!\\w)(?:~\\d)?`, "gi"))];
  return runs.reduceRight((rest, { index, 0: { length } }) => {
    const between = filtersOf(rest.slice(index, index + length));
    return rest.slice(0, index) + [found, ...between].join(" ") + rest.slice(index + length);
  }, q);
}
