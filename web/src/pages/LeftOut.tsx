import { useState } from "preact/hooks";

import { usePages } from "../api/usePages";
import { More } from "../widgets/More";
import { Pending } from "../widgets/States";

const PAGE_SIZE = 200;

/** The files of a repository that are not searched, with the reasons. */
export function LeftOut({ repo }: { repo: string }) {
  const [filter, setFilter] = useState("");
  const loading = usePages("left-out", { repo, q: filter.trim(), limit: PAGE_SIZE });
  const files = !loading.error && loading.latest?.flatMap((page) => page.files);
  return (
    <div class="left-out" role="group" aria-label={`Files left out of ${repo}`}>
      <input
        type="search"
        class="field"
        aria-label="Filter the files that are left out"
        placeholder="Filter by path"
        spellcheck={false}
        value={filter}
        onInput={({ currentTarget }) => setFilter(currentTarget.value)}
      />
      {files ? (
        <div class="scrolls" tabIndex={0}>
          {files.map(({ path, reason, is_folder }) => (
            <p key={path + reason}>
              <code>{is_folder ? `${path}/` : path}</code> <small>{reason}</small>
            </p>
          ))}
          {!files.length && <p>No such path is left out.</p>}
          <More {...loading.paging} />
        </div>
      ) : (
        <Pending of={loading} />
      )}
    </div>
  );
}
