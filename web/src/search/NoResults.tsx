import type { Results } from "../api/types";
import { changed } from "../navigation/links";
import { useVisit } from "../navigation/router";
import { openDialog } from "../widgets/Dialog";
import { Empty } from "../widgets/States";
import { filtersOf, withoutFilter, type Search } from "./query";

export function NoResults({ search, results: { notes, complete } }: { search: Search; results: Results }) {
  const { url } = useVisit();
  return (
    <Empty icon="search" title={complete ? "Nothing matches" : "Nothing matches so far"}>
      {notes.map((note) => (
        <p key={note} class="sentence">
          {note}
        </p>
      ))}
      <div class="chips">
        {filtersOf(search.q).map((filter) => (
          <a key={filter} class="button" href={changed(url, { q: withoutFilter(search.q, filter) })}>
            Remove <code>{filter}</code>
          </a>
        ))}
        {(search.mode || search.matchesCase) && (
          <a class="button" href={changed(url, { mode: undefined, case: undefined })}>
            Forgive case and typos
          </a>
        )}
        <button class="button" onClick={() => openDialog("help")}>
          Query help
        </button>
      </div>
    </Empty>
  );
}
