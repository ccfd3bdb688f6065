import { endpoint } from "../api/client";
import { useSources } from "../api/sources";
import type { Replies, Source, Sources } from "../api/types";
import { usePages } from "../api/usePages";
import { useReply } from "../api/useReply";
import { ago, count, number, size } from "../format";
import { changed, treeLink } from "../navigation/links";
import { useVisit } from "../navigation/router";
import { Progress } from "../shell/IndexingBanner";
import { Capped } from "../widgets/Capped";
import { More } from "../widgets/More";
import { Page } from "../widgets/Page";
import { Pending, Warnings } from "../widgets/States";
import { NoRepositories } from "./RepositoriesPage";

const LEFT_OUT_PAGE = 200;

export function StatusPage() {
  const sources = useSources();
  return (
    <Page title="Status" class="page">
      <div class="page-title">
        <h1>Status</h1>
      </div>
      {sources.reply ? <Status index={sources.reply} /> : <Pending of={sources} />}
    </Page>
  );
}

function Status({ index }: { index: Sources }) {
  const total = (field: "files" | "bytes") => index.sources.reduce((sum, source) => sum + source[field], 0);
  const failed = index.sources.filter((source) => source.last_error);
  const figures = {
    Sources: number(index.sources.length) + (failed.length ? ` (${number(failed.length)} failing)` : ""),
    Files: number(total("files")),
    "Text indexed": size(total("bytes")),
    "Index on disk": size(index.index_bytes),
  };
  return (
    <>
      {!index.indexing?.is_first && <Warnings of={index} />}
      <dl class="figures">
        {Object.entries(figures).map(([name, value]) => (
          <div key={name} class="card">
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {index.indexing?.is_first === false && (
        <div class="card working">
          <Progress {...index.indexing} />
        </div>
      )}
      {index.sources.length ? (
        <Capped items={[...failed, ...index.sources.filter((source) => !source.last_error)]} first={100}>
          {(shown) => (
            <ul class="card sources">
              {shown.map((source) => (
                <SourceRow key={source.name} source={source} />
              ))}
            </ul>
          )}
        </Capped>
      ) : (
        <NoRepositories />
      )}
      <p class="list-end">
        nearmiss {index.version} ·{" "}
        <a href="api/v1/openapi.json" target="_blank">
          API
        </a>{" "}
        ·{" "}
        <a href="metrics" target="_blank">
          Metrics
        </a>{" "}
        ·{" "}
        <a href="licenses.txt" target="_blank">
          Licences
        </a>
      </p>
    </>
  );
}

function SourceRow({ source }: { source: Source }) {
  const { url } = useVisit();
  const { name, last_success, last_error } = source;
  const isOpen = url.searchParams.get("left-out") === name;
  const hasFiles = source.kind !== "host";
  return (
    <li>
      <div class="source-name">
        {hasFiles ? <a href={treeLink({ repo: name, path: "" })}>{name}</a> : name}
        <small>{source.location}</small>
      </div>
      <div>
        {hasFiles ? `${count(source.files, "file")} · ${size(source.bytes)}` : "Code host"}
        {source.default_revision && (
          <small>
            {source.default_revision} at {source.commit?.slice(0, 8)}{" "}
            {source.revision_count > 1 && `and ${number(source.revision_count - 1)} more`}
          </small>
        )}
      </div>
      <div>
        {source.left_out > 0 && (
          <a href={changed(url, { "left-out": isOpen ? undefined : name })} aria-expanded={isOpen}>
            {number(source.left_out)} left out
          </a>
        )}
      </div>
      <div>
        <span class={`tag ${last_error ? "bad" : last_success ? "good" : ""}`}>
          {last_error ? "Sync failed" : last_success ? "Synced" : "Waiting"}
        </span>{" "}
        {last_success && (
          <time dateTime={last_success} title={new Date(last_success).toLocaleString()}>
            {last_error && "last good "}
            {ago(last_success)}
          </time>
        )}
      </div>
      {last_error && <pre class="source-error">{last_error}</pre>}
      {isOpen && <LeftOut repo={name} />}
    </li>
  );
}

function LeftOut({ repo }: { repo: string }) {
  const first = useReply(endpoint("left-out", { repo, limit: LEFT_OUT_PAGE }));
  return (
    <div class="left-out scrolls" role="group" aria-label={`Files left out of ${repo}`} tabIndex={0}>
      {first.reply ? <LeftOutFiles repo={repo} first={first.reply} /> : <Pending of={first} />}
    </div>
  );
}

function LeftOutFiles({ repo, first }: { repo: string; first: Replies["left-out"] }) {
  const { pages, next, more } = usePages(first, (pages) => {
    const offset = pages.length * LEFT_OUT_PAGE;
    return offset < first.total ? endpoint("left-out", { repo, limit: LEFT_OUT_PAGE, offset }) : undefined;
  });
  return (
    <>
      {pages
        .flatMap((page) => page.files)
        .map(({ path, reason }) => (
          <p key={path}>
            <code>{path}</code> <small>{reason}</small>
          </p>
        ))}
      <More more={more} next={next} />
    </>
  );
}
