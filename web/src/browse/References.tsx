import { endpoint } from "../api/client";
import type { ReferenceFile, ReferenceGroup, Replies } from "../api/types";
import { usePages } from "../api/usePages";
import { number } from "../format";
import type { Parameters } from "../navigation/links";
import { Capped } from "../widgets/Capped";
import { FileName } from "../widgets/FileName";
import { More } from "../widgets/More";
import { Warnings } from "../widgets/States";
import { LineLink } from "./LineLink";

export const FILES_PER_PAGE = 20;

/** Surest first. */
const LABELS: Record<ReferenceGroup, string> = {
  resolved: "Uses",
  uncertain: "Uncertain",
  definition: "Where it is defined",
  text: "Comments, strings and prose",
  other: "Other things of this name",
};
const GROUPS = Object.keys(LABELS) as ReferenceGroup[];

const hasGroup = (file: ReferenceFile | undefined, group: ReferenceGroup) =>
  file?.lines.some((line) => line.group === group);

export function References({ asked, first }: { asked: Parameters; first: Replies["references"] }) {
  const { pages, next, more } = usePages(first, (pages) =>
    pages.at(-1)?.has_more
      ? endpoint("references", { ...asked, limit: FILES_PER_PAGE, offset: pages.length * FILES_PER_PAGE })
      : undefined,
  );
  const files = pages.flatMap((page) => page.files);
  // Files come in order of their surest line, so the next page goes on in this group.
  const growing = GROUPS.find((group) => hasGroup(files.at(-1), group));
  return (
    <>
      <Warnings of={first} />
      {!files.length && <p class="pane-note">Nothing uses this name.</p>}
      {GROUPS.map((group) => {
        const shown = files.flatMap((file) => file.lines).filter((line) => line.group === group).length;
        const lines = Math.max(shown, first.groups.find((counted) => counted.group === group)?.lines ?? 0);
        return (
          lines > 0 && (
            <details key={group} class="reference-group" aria-label={LABELS[group]} open>
              <summary>
                {LABELS[group]}{" "}
                <small>
                  {!first.counts_are_exact && "at least "}
                  {number(lines)}
                </small>
              </summary>
              {files.map(
                (file, index) =>
                  hasGroup(file, group) && <Usage key={index} file={file} group={group} name={first.name} />,
              )}
              {group === growing && <More more={more} next={next} />}
            </details>
          )
        );
      })}
    </>
  );
}

function Usage({ file, group, name }: { file: ReferenceFile; group: ReferenceGroup; name: string }) {
  const lines = file.lines.filter((line) => line.group === group);
  const isCut = file.line_count > file.lines.length;
  return (
    <div class="usage">
      <header>
        <FileName {...file} />
        {!file.is_parsed && (
          <span class="tag" title="This file was searched for whole words only">
            not parsed
          </span>
        )}
        <small title={isCut ? `The name is on ${number(file.line_count)} lines of this file` : undefined}>
          {number(lines.length)}
          {isCut && "+"}
        </small>
      </header>
      <Capped items={lines} first={5}>
        {(shown) =>
          shown.map((line) => (
            <LineLink
              key={line.line}
              file={file}
              line={line}
              name={name}
              note={line.within ? `${line.role} in ${line.within}` : line.role}
            />
          ))
        }
      </Capped>
    </div>
  );
}
