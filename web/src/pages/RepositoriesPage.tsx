import { useSession } from "../api/session";
import { repositories, useSources } from "../api/sources";
import type { Source } from "../api/types";
import { ago, count, size } from "../format";
import { stepFromField } from "../navigation/keys";
import { changed, treeLink } from "../navigation/links";
import { navigate, useVisit } from "../navigation/router";
import { Capped } from "../widgets/Capped";
import { Icon } from "../widgets/Icon";
import { Page } from "../widgets/Page";
import { Empty, Pending } from "../widgets/States";

export function RepositoriesPage() {
  const { url } = useVisit();
  const sources = useSources();
  const filter = url.searchParams.get("filter") ?? "";
  const all = sources.reply && repositories(sources.reply);
  const matching = all?.filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase())) ?? [];
  return (
    <Page title="Repositories" class="page" subject={filter}>
      <div data-list="main">
        <div class="page-title">
          <h1>Repositories</h1>
          <input
            type="search"
            class="field"
            aria-label="Filter repositories"
            placeholder="Filter by name"
            value={filter}
            onInput={({ currentTarget }) => navigate(changed(url, { filter: currentTarget.value }), "draft")}
            onKeyDown={stepFromField}
          />
        </div>
        {!all ? (
          <Pending of={sources} />
        ) : !all.length ? (
          <NoRepositories />
        ) : !matching.length ? (
          <Empty icon="repo" title="No repository has that name" />
        ) : (
          <Capped items={matching} first={120} name="repositories">
            {(shown) => <RepositoryTiles sources={shown} />}
          </Capped>
        )}
      </div>
    </Page>
  );
}

export function RepositoryTiles({ sources }: { sources: Source[] }) {
  return (
    <div class="tiles">
      {sources.map(({ name, files, bytes, last_success, last_error }) => (
        <a key={name} class="tile card" href={treeLink({ repo: name, path: "" })} data-step>
          <strong>
            <Icon name="repo" /> {name} {last_error && <span class="tag bad">sync failed</span>}
          </strong>
          <small>
            {count(files, "file")} · {size(bytes)} {last_success && `· ${ago(last_success)}`}
          </small>
        </a>
      ))}
    </div>
  );
}

export function NoRepositories() {
  const isSignedIn = !!useSession()?.name;
  return useSources().reply?.indexing ? (
    <Empty icon="pulse" title="The first repository is on its way">
      <p>It will appear here as soon as it can be searched.</p>
    </Empty>
  ) : isSignedIn ? (
    <Empty icon="repo" title="There is nothing here for you yet">
      <p>Ask whoever runs this server for access to the repositories that you need.</p>
    </Empty>
  ) : (
    <Empty icon="repo" title="Nothing is indexed yet">
      <p>Add a folder, a git address or a whole organisation:</p>
      <pre class="card">{"nearmiss add ~/src/project\nnearmiss add github:ORG"}</pre>
    </Empty>
  );
}
