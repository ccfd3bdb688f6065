import { endpoint } from "../api/client";
import type { FileLog } from "../api/types";
import { usePages } from "../api/usePages";
import { useReply } from "../api/useReply";
import { count } from "../format";
import { commitLink, fileLink, type Place } from "../navigation/links";
import { HostLink } from "../widgets/Icon";
import { More } from "../widgets/More";
import { Page } from "../widgets/Page";
import { Pending, Warnings } from "../widgets/States";
import { Byline, subjectOf } from "./Byline";
import { ChangeSummary } from "./Changes";
import { Waiting } from "./Waiting";

const PAGE_SIZE = 50;

/** The commits that changed a file. */
export function LogPage({ place }: { place: Place }) {
  const loading = useReply(endpoint("log", { ...place, limit: PAGE_SIZE }));
  const log = loading.reply;
  const title = `History of ${place.path}`;
  return (
    <Page title={title} class="page" subject={place.path}>
      <div class="page-title log-title">
        <h1>{title}</h1>
        {log && log.commits[0]?.change.status !== "deleted" && (
          <a class="button" href={fileLink(place)}>
            Open the file
          </a>
        )}
      </div>
      {loading.isLoading && <Waiting />}
      {log ? <Entries first={log} place={place} /> : <Pending of={loading} />}
    </Page>
  );
}

function Entries({ first, place }: { first: FileLog; place: Place }) {
  const { pages, next, more } = usePages(first, (pages) =>
    pages.at(-1)?.has_more
      ? endpoint("log", { ...place, limit: PAGE_SIZE, offset: pages.length * PAGE_SIZE })
      : undefined,
  );
  // A new commit between two pages repeats one.
  const entries = new Map(pages.flatMap((page) => page.commits).map((entry) => [entry.id, entry]));
  return (
    <div data-list="main">
      <Warnings of={first} />
      {[...entries.values()].map((entry) => (
        <article key={entry.id} class="commit card">
          <header>
            <div>
              <a href={commitLink(place.repo, entry.id)} data-step>
                {subjectOf(entry)}
              </a>
              <Byline commit={entry} />
            </div>
            <ChangeSummary change={entry.change} />
            <HostLink url={entry.url} />
          </header>
        </article>
      ))}
      {more ? (
        <More more={more} next={next} />
      ) : (
        <p class="list-end">{count(first.total_commits, "commit")}</p>
      )}
    </div>
  );
}
