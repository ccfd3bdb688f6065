// A search, as the page's address and the API have it. Its parts stay apart, and the server reads them.

import { queryString, type Place } from "../navigation/links";

/** The files that have been chosen beside the text. `hide` lists kinds of file, with commas between. */
export const CHOICES = ["repo", "rev", "folder", "lang", "hide"] as const;

export type Search = { q: string; mode?: "exact" | "regex"; matchesCase?: boolean } & Partial<
  Record<(typeof CHOICES)[number], string>
>;

export function searchOf({ searchParams }: URL): Search {
  const mode = searchParams.get("mode");
  return {
    q: searchParams.get("q") ?? "",
    mode: mode === "exact" || mode === "regex" ? mode : undefined,
    matchesCase: searchParams.has("case"),
    ...Object.fromEntries(CHOICES.map((name) => [name, searchParams.get(name) || undefined])),
  };
}

/** Spaces count only in exact text and in a regex. */
export const textOf = ({ q, mode }: Search) => (mode ? q : q.trim());

export const searchLink = ({ matchesCase, ...search }: Search) =>
  `./${queryString({ ...search, case: matchesCase ? "yes" : undefined })}`;

export function apiParameters({ matchesCase, ...search }: Search) {
  return { ...search, q: textOf(search), case: matchesCase ? "true" : search.mode && "false" };
}

/** What keeps a search on the branch that is being read, unless that is the default one. */
export const branchOf = (place?: Place) => (place?.rev ? { repo: place.repo, rev: place.rev } : {});

export const hiddenKinds = ({ hide }: Search) => hide?.split(",") ?? [];

export function togglingKind(search: Search, kind: string): Search {
  const kinds = new Set(hiddenKinds(search));
  if (!kinds.delete(kind)) kinds.add(kind);
  return { ...search, hide: [...kinds].join() };
}
