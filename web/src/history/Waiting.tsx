import { useEffect } from "preact/hooks";

import { useSources } from "../api/sources";
import { Progress } from "../shell/IndexingBanner";

const PATIENCE_MILLISECONDS = 1000;

/** What a slow answer waits for: the first question about a working folder's commits has them indexed. */
export function Waiting() {
  const { reply, reload } = useSources();
  useEffect(() => {
    const timer = setTimeout(reload, PATIENCE_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [reload]);
  const indexing = reply?.indexing;
  return indexing?.task.includes("history") && !indexing.is_first ? (
    <div class="waiting">
      <Progress {...indexing} />
    </div>
  ) : null;
}
