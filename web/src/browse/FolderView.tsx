import { useRef } from "preact/hooks";

import { endpoint } from "../api/client";
import type { Entry } from "../api/types";
import { useReply } from "../api/useReply";
import { count, size } from "../format";
import { focusSearch } from "../navigation/keys";
import { searchLink, type Place } from "../navigation/links";
import { navigate } from "../navigation/router";
import { useScrollMemory } from "../navigation/scroll";
import { filterFor } from "../search/query";
import { Icon } from "../widgets/Icon";
import { Rows } from "../widgets/Rows";
import { Empty, Pending } from "../widgets/States";
import { entryLink } from "./FileTree";

export function FolderView({ place }: { place: Place }) {
  const loading = useReply(endpoint("tree", place));
  if (!loading.reply) return <Pending of={loading} />;
  const { entries } = loading.reply;
  const folders = entries.filter(({ kind }) => kind === "folder").length;

  function searchHere() {
    const { repo, path, rev } = place;
    const filters = [filterFor("repo", repo), rev && filterFor("rev", rev), path && filterFor("file", path)];
    navigate(searchLink(`${filters.filter(Boolean).join(" ")} `));
    focusSearch();
  }

  return (
    <>
      <div class="tool-bar">
        <small>
          {count(folders, "folder")} · {count(entries.length - folders, "file")}
        </small>
        <button class="button" onClick={searchHere}>
          <Icon name="search" /> Search here
        </button>
      </div>
      {entries.length ? (
        <Listing place={place} entries={entries} />
      ) : (
        <Empty icon="folder" title="No files here" />
      )}
    </>
  );
}

function Listing({ place, entries }: { place: Place; entries: Entry[] }) {
  const scroller = useRef<HTMLDivElement>(null);
  useScrollMemory(scroller, entries, () => {});
  return (
    <div class="listing" data-list="main">
      <Rows count={entries.length} rowHeight={36} label="Folder contents" scroller={scroller}>
        {(from, to) =>
          entries.slice(from, to).map((entry) => (
            <a
              key={entry.name}
              class={entry.left_out ? "row unindexed" : "row"}
              href={entryLink(place, entry)}
              data-step
            >
              <Icon name={entry.kind} /> <span>{entry.name}</span>
              <small>{entry.left_out ? `left out: ${entry.left_out}` : entry.language}</small>
              <small class="size">{entry.kind === "file" && entry.size != null && size(entry.size)}</small>
            </a>
          ))
        }
      </Rows>
    </div>
  );
}
