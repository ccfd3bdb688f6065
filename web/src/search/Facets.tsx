import { endpoint } from "../api/client";
import type { FacetCount, Results } from "../api/types";
import { useReply } from "../api/useReply";
import { number } from "../format";
import { changed } from "../navigation/links";
import { navigate, useVisit } from "../navigation/router";
import { Capped } from "../widgets/Capped";
import { Icon } from "../widgets/Icon";
import { PAGE_SIZE } from "./HitList";
import { compile, filterFor, filtersOf, withFilter, withoutFilter, type Search } from "./query";

const KINDS = { test: "Tests", vendored: "Vendored", generated: "Generated" };
const hiding = (kind: string) => `-is:${kind}`;

export function Facets({
  search,
  results,
  isCurrent,
}: {
  search: Search;
  results: Results;
  isCurrent: boolean;
}) {
  const { url } = useVisit();
  const filters = filtersOf(search.q);
  const toggled = (filter: string) =>
    changed(url, { q: (filters.includes(filter) ? withoutFilter : withFilter)(search.q, filter) });

  // Only a search that hides nothing can count what is hidden.
  const unhidden = compile({ ...search, q: Object.keys(KINDS).map(hiding).reduce(withoutFilter, search.q) });
  const hidesFiles = Object.keys(KINDS).some((kind) => filters.includes(hiding(kind)));
  const everything = useReply(
    hidesFiles && isCurrent && unhidden ? endpoint("search", { q: unhidden, limit: PAGE_SIZE }) : undefined,
  ).reply;

  const facet = (title: string, name: "repo" | "lang", counts: FacetCount[]) =>
    counts.length > 0 && (
      <section>
        <h2>{title}</h2>
        <Capped items={counts} first={8}>
          {(shown) =>
            shown.map(({ value, files }) => {
              const filter = filterFor(name, value);
              const isChosen = filters.includes(filter);
              return (
                <a
                  key={value}
                  class="facet"
                  href={toggled(filter)}
                  aria-current={isChosen}
                  title={isChosen ? "Remove this filter" : value}
                  style={{ "--share": files / Math.max(files, results.total_files) }}
                >
                  <span>{value}</span> <small>{number(files)}</small>
                  {isChosen && <Icon name="close" />}
                </a>
              );
            })
          }
        </Capped>
      </section>
    );

  return (
    <aside class="facets" aria-label="Filters">
      {facet("Repositories", "repo", results.facets.repo)}
      {facet("Languages", "lang", results.facets.language)}
      <section>
        <h2>Include</h2>
        {Object.entries(KINDS).map(([kind, label]) => {
          const isHidden = filters.includes(hiding(kind));
          const counted = isHidden ? everything : results;
          const files = counted?.facets.is.find(({ value }) => value === kind)?.files ?? 0;
          const bound = isHidden && !counted?.total_is_exact ? "+" : "";
          return (
            <label key={kind} class="facet">
              <input
                type="checkbox"
                role="switch"
                checked={!isHidden}
                onChange={() => navigate(toggled(hiding(kind)))}
              />
              <span>{label}</span>{" "}
              <small>
                {counted && number(files) + bound} {isHidden && "hidden"}
              </small>
            </label>
          );
        })}
      </section>
      {!results.total_is_exact && <p>Counts cover the files ranked so far.</p>}
    </aside>
  );
}
