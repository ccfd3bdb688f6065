import { useSources } from "../api/sources";
import type { Sources } from "../api/types";
import { size } from "../format";

export function IndexingBanner() {
  const indexing = useSources().reply?.indexing;
  if (!indexing?.is_first) return null;
  return (
    <aside class="banner" aria-label="Indexing">
      <span>
        <strong>Building the first index.</strong> Results are partial until it is done.
      </span>
      <Progress {...indexing} />
    </aside>
  );
}

export function Progress({ task, done_bytes, total_bytes }: NonNullable<Sources["indexing"]>) {
  return (
    <label class="progress">
      {total_bytes ? <progress value={done_bytes} max={total_bytes} /> : <progress key="unknown" />}
      <span class="sentence">
        {task}
        {total_bytes > 0 && `: ${size(done_bytes)} of ${size(total_bytes)}`}
      </span>
    </label>
  );
}
