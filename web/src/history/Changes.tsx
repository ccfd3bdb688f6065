import type { ChangedLine, FileChange } from "../api/types";
import { Code } from "../code/Code";
import { marksOf } from "../code/text";
import { count } from "../format";
import { fileLink, logLink } from "../navigation/links";

/** Whether lines of the file that did not change lie between two lines of a diff. */
const isApart = (before: ChangedLine, after: ChangedLine) =>
  before.is_added === after.is_added ? after.line !== before.line + 1 : before.is_added;

/** Files with the lines that a commit added and removed. */
export function Changes({ repo, changes }: { repo: string; changes: FileChange[] }) {
  return (
    <>
      {changes.map((change) => (
        <section key={change.path} class="change">
          <header>
            {change.status === "deleted" ? (
              <span>{change.path}</span>
            ) : (
              <a href={fileLink({ repo, path: change.path })} title="The file as it is now">
                {change.path}
              </a>
            )}
            <ChangeSummary change={change} />
            <a class="text-button" href={logLink({ repo, path: change.path })}>
              History
            </a>
          </header>
          <div class="code">
            {change.lines.map((line, index) => {
              const before = change.lines[index - 1];
              const Text = line.is_added ? "ins" : "del";
              return (
                <div key={index} class={`line ${before && isApart(before, line) ? "apart" : ""}`}>
                  <span class="line-number">{line.line}</span>
                  <Text>
                    <code>
                      <Code text={line.text} marks={marksOf(line.text, line.matches)} />
                    </code>
                  </Text>
                </div>
              );
            })}
          </div>
          {change.more_lines > 0 && <small>and {count(change.more_lines, "more line")}</small>}
        </section>
      ))}
    </>
  );
}

export function ChangeSummary({ change }: { change: FileChange }) {
  const { status, old_path: oldPath, left_out: leftOut, added, removed } = change;
  return (
    <>
      {status !== "modified" && <span class="tag">{oldPath ? `renamed from ${oldPath}` : status}</span>}
      <small>{leftOut ?? `+${added} −${removed}`}</small>
    </>
  );
}
