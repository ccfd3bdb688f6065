import { useEffect, useState } from "preact/hooks";

import { endpoint } from "../api/client";
import { useSources } from "../api/sources";
import type { Results } from "../api/types";
import { useReply } from "../api/useReply";
import { colouring } from "../code/colours";
import { splitLines } from "../code/text";
import { count, number } from "../format";
import { CommitList } from "../history/CommitList";
import { Waiting } from "../history/Waiting";
import { changed } from "../navigation/links";
import { useVisit } from "../navigation/router";
import { Icon } from "../widgets/Icon";
import { Page } from "../widgets/Page";
import { Notice, Pending, Warnings } from "../widgets/States";
import { Facets } from "./Facets";
import { HitList, PAGE_SIZE } from "./HitList";
import { NoResults } from "./NoResults";
import { compile, corrected, searchOf } from "./query";

const MOST_CORRECTIONS = 6;
const COLOUR_WAIT_MILLISECONDS = 10;

/** Gives the first hits a moment to be coloured, so that they do not flash plain at each keystroke. */
function colourFirstHits({ hits }: Results) {
  const jobs = hits
    .slice(0, 4)
    .flatMap((hit) => hit.fragments.map(({ text }) => colouring(hit.language, splitLines(text)).done));
  return Promise.race([
    Promise.all(jobs),
    new Promise((resolve) => setTimeout(resolve, COLOUR_WAIT_MILLISECONDS)),
  ]);
}

export function SearchPage() {
  const search = searchOf(useVisit().url);
  const loading = useReply(endpoint("search", { q: compile(search), limit: PAGE_SIZE }), colourFirstHits);
  const { latest: results, error, reload } = loading;
  const [showsFacets, setShowsFacets] = useState(false);

  // A partial answer fills in as the index grows.
  const index = useSources().latest;
  useEffect(() => {
    if (loading.reply?.complete === false) reload();
    // eslint-disable-next-line hooks/exhaustive-deps -- Only a change to the index asks again.
  }, [index?.generation, index?.complete]);

  // A half-typed filter or regex is no reason to clear the page.
  const isBadQuery = error?.code === "bad_query";
  const shown = error && !isBadQuery ? undefined : results;
  return (
    <Page
      title={search.q}
      class={`search-page ${showsFacets ? "shows-facets" : ""} ${shown?.commits ? "of-commits" : ""}`}
      subject={results?.query}
    >
      <h1 class="unseen">Results for {search.q}</h1>
      {shown && !shown.commits && <Facets search={search} results={shown} isCurrent={!!loading.reply} />}
      <div class="results" aria-busy={loading.isLoading} data-query={loading.reply?.query}>
        {loading.isLoading && <Waiting />}
        {isBadQuery ? (
          <Notice>
            <pre>{error.message}</pre>
          </Notice>
        ) : (
          !shown && <Pending of={loading} />
        )}
        {shown && (
          <div class="answer" inert={isBadQuery}>
            <div class="summary">
              <p role="status">
                <strong>{total(shown)}</strong>{" "}
                {shown.interpreted && <span>Read as {shown.interpreted}</span>}
                {shown.missing_words && <span>. No file has: {shown.missing_words.join(", ")}</span>}
              </p>
              {!shown.commits && (
                <button
                  class="button narrow-only"
                  aria-expanded={showsFacets}
                  onClick={() => setShowsFacets(!showsFacets)}
                >
                  <Icon name="filter" /> Filters
                </button>
              )}
            </div>
            <Warnings of={shown} />
            <Corrections results={shown} />
            {shown.hits.length > 0 && <HitList first={shown} />}
            {!!shown.commits?.length && <CommitList first={shown} />}
            {!shown.hits.length && !shown.commits?.length && <NoResults search={search} results={shown} />}
          </div>
        )}
      </div>
    </Page>
  );
}

function total({ total_files: files, total_commits: commits, total_is_exact: isExact }: Results) {
  const noun = typeof commits === "number" ? "commit" : "file";
  return isExact ? count(commits ?? files, noun) : `${number(commits ?? files)}+ ${noun}s`;
}

function Corrections({ results: { corrections, hits } }: { results: Results }) {
  const { url } = useVisit();
  if (!corrections.length) return null;
  return (
    <nav class="chips" aria-label="Corrections">
      {hits.every((hit) => hit.match === "typo" || hit.match === "words") ? "Did you mean" : "Similar names"}
      {corrections.slice(0, MOST_CORRECTIONS).map(({ typed, found }) => (
        <a
          key={`${typed} ${found}`}
          class="chip"
          href={changed(url, { q: corrected(searchOf(url).q, typed, found) })}
        >
          {found}
        </a>
      ))}
    </nav>
  );
}
