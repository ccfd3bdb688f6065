import type { ComponentChildren } from "preact";

import type { Blame } from "../api/types";
import { commitLink } from "../navigation/links";
import { dayOf, subjectOf } from "./Byline";

/** What stands before a row of a file. A folded line's later rows have no `line`. */
export type Gutter = (line?: number) => ComponentChildren;

/** Names the commit at the first of each run of its lines. */
export function blameGutter({ repo, ranges, commits }: Blame): Gutter {
  const byId = new Map(commits.map((commit) => [commit.id, commit]));
  const starts = new Map(ranges.map((range) => [range.start_line, range]));
  return (line) => {
    const range = line === undefined ? undefined : starts.get(line);
    const commit = byId.get(range?.commit ?? "");
    if (!range) return <span class="blame" />;
    if (!commit) return <span class="blame first">Not committed yet</span>;
    const title = `${subjectOf(commit)}\n${commit.author}, ${commit.date}`;
    return (
      <a class="blame first" href={commitLink(repo, commit.id)} title={title}>
        <time dateTime={commit.date}>{dayOf(commit)}</time> <b>{commit.author}</b> {subjectOf(commit)}
      </a>
    );
  };
}
