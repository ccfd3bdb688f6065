import { Fragment } from "preact";

import { endpoint } from "../api/client";
import { useReply } from "../api/useReply";
import { changed, treeLink, type Place } from "../navigation/links";
import { navigate, useVisit } from "../navigation/router";
import { CopyButton } from "../widgets/CopyButton";
import { Icon } from "../widgets/Icon";

export function Breadcrumbs({ place }: { place: Place }) {
  const parts = place.path ? place.path.split("/") : [];
  return (
    <div class="breadcrumbs">
      <h1>
        {[place.repo, ...parts].map((name, depth) =>
          depth === parts.length ? (
            <strong key={depth}>{name}</strong>
          ) : (
            <Fragment key={depth}>
              <a href={treeLink({ ...place, path: parts.slice(0, depth).join("/") })}>{name}</a>
              <span>/</span>
              <wbr />
            </Fragment>
          ),
        )}
      </h1>
      {place.rev && (
        <span class="tag accent" title="Branch or tag">
          <Icon name="branch" /> {place.rev}
        </span>
      )}
      {place.path && <CopyButton label="Copy the path" text={() => place.path} />}
    </div>
  );
}

/** Nothing for a folder source, which has no revisions. */
export function RevisionPicker({ place }: { place: Place }) {
  const { url } = useVisit();
  const names = useReply(endpoint("revisions", { repo: place.repo })).reply?.revisions.map(
    ({ name }) => name,
  );
  if (!names?.length) return null;
  const choose = (rev: string) => navigate(changed(url, { rev: rev === names[0] ? undefined : rev }));
  return (
    <label class="revision-picker">
      <Icon name="branch" />
      <select
        class="button"
        aria-label="Branch or tag"
        value={place.rev ?? names[0]}
        onChange={({ currentTarget }) => choose(currentTarget.value)}
      >
        {place.rev && !names.includes(place.rev) && (
          <option value={place.rev} disabled>
            {place.rev}
          </option>
        )}
        {names.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
