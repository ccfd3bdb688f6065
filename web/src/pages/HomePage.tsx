import { repositories, useSources } from "../api/sources";
import { count, size } from "../format";
import { Examples } from "../search/Examples";
import { Page } from "../widgets/Page";
import { Pending } from "../widgets/States";
import { NoRepositories, RepositoryTiles } from "./RepositoriesPage";

const MOST_TILES = 6;

export function HomePage() {
  const sources = useSources();
  const all = sources.latest && repositories(sources.latest);
  const total = (field: "files" | "bytes") => all?.reduce((sum, source) => sum + source[field], 0) ?? 0;
  return (
    <Page title="" class="page home">
      <h1>
        Find code, even when you <span class="typo">mispell</span> it
      </h1>
      {!all ? (
        <Pending of={sources} />
      ) : !all.length ? (
        <NoRepositories />
      ) : (
        <div data-list="main">
          <p class="lead">
            Start typing to search {count(total("files"), "file")} ({size(total("bytes"))}) in{" "}
            {count(all.length, "repository", "repositories")}.
          </p>
          <Examples most={MOST_TILES} />
          <h2 class="section-title">Browse</h2>
          <RepositoryTiles sources={all.slice(0, MOST_TILES)} />
          {all.length > MOST_TILES && (
            <a class="text-button" href="repos">
              All {count(all.length, "repository", "repositories")}
            </a>
          )}
        </div>
      )}
    </Page>
  );
}
