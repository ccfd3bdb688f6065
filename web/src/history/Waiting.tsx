import { useEffect } from "preact/hooks";

import { refreshSources, useSources } from "../api/sources";
import { Progress } from "../shell/IndexingBanner";

const PATIENCE_MILLISECONDS = 1000;

/** What a slow answer waits for: the first question about a working folder's commits has them indexed. */
export function Waiting() {
  const { reply } = useSources();
  useEffect(() => {
    const timer = setTimeout(refreshSources, PATIENCE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, []);
  const indexing = reply?.indexing;
  return indexing?.task.includes("history") && !indexing.is_first ? (
    <div class="waiting">
      <Progress {...indexing} />
    </div>
  ) : null;
}
