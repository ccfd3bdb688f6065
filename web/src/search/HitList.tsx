import { useEffect, useMemo, useState } from "preact/hooks";

import { endpoint } from "../api/client";
import type { Hit, Results } from "../api/types";
import { usePages } from "../api/usePages";
import { currentVisit } from "../navigation/router";
import { More } from "../widgets/More";
import { Warnings } from "../widgets/States";
import { HitCard } from "./HitCard";

export const PAGE_SIZE = 20;
const FIRST_SCREEN = 6;
const TYPING_PAUSE_MILLISECONDS = 150;

const keyOf = (hit: Hit) => JSON.stringify([hit.repo, hit.path, hit.revisions]);

export function HitList({ first }: { first: Results }) {
  const { pages, next, more } = usePages(first, (pages) =>
    pages.at(-1)?.has_more
      ? endpoint("search", { q: first.query, limit: PAGE_SIZE, offset: pages.length * PAGE_SIZE })
      : undefined,
  );

  // While the user types, only the hits in view are rendered.
  const [rested, setRested] = useState<Results>();
  const isWhole = useMemo(() => !currentVisit().isDraft || rested === first, [rested, first]);
  useEffect(() => {
    const timer = setTimeout(() => setRested(first), TYPING_PAUSE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [first]);

  const [better, nearMisses] = useMemo(() => {
    // The index may change between pages, and repeat a hit.
    const hits = [...new Map(pages.flatMap((page) => page.hits).map((hit) => [keyOf(hit), hit])).values()];
    const shown = isWhole ? hits : hits.slice(0, FIRST_SCREEN);
    const cards = shown.map((hit) => <HitCard key={keyOf(hit)} hit={hit} />);
    // A near miss that outranks a closer spelling keeps its place.
    const end = shown.findLastIndex((hit) => hit.match !== "typo") + 1;
    return [cards.slice(0, end), cards.slice(end)];
  }, [pages, isWhole]);

  const partial = first.complete && pages.find((page) => !page.complete);
  return (
    <div data-list="main">
      {better}
      {nearMisses.length > 0 && (
        <section aria-labelledby="near-misses">
          <div class="divider">
            <h2 id="near-misses">Near misses</h2>
            <span>{better.length ? "Spelled a little differently" : "Nothing is spelled as typed"}</span>
          </div>
          {nearMisses}
        </section>
      )}
      {partial && <Warnings of={partial} />}
      {isWhole && (more ? <More more={more} next={next} /> : <p class="list-end">End of results</p>)}
    </div>
  );
}
