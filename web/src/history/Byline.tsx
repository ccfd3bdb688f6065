import type { Commit } from "../api/types";

/** The day on the committer's clock, which `before:` and `after:` go by. */
export const dayOf = ({ date }: Commit) => date.slice(0, 10);

export const subjectOf = ({ subject }: Commit) => subject || "(no message)";

/** A commit's hash, author and day. */
export function Byline({ repo, commit }: { repo?: string; commit: Commit }) {
  return (
    <small class="byline">
      {repo && `${repo} · `}
      <code>{commit.id.slice(0, 10)}</code> · <span title={commit.email}>{commit.author}</span> ·{" "}
      <time dateTime={commit.date} title={commit.date}>
        {dayOf(commit)}
      </time>
    </small>
  );
}
