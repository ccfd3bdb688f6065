import { createContext } from "preact";
import { useContext, useEffect } from "preact/hooks";

import { endpoint } from "./client";
import type { Sources } from "./types";
import { useReply, type Loading } from "./useReply";

export const SourcesContext = createContext<Loading<Sources>>({ isLoading: true, reload() {} });

export const useSources = () => useContext(SourcesContext);

/** The index's state, asked for again every second while it changes. */
export function usePolledSources() {
  const sources = useReply(endpoint("sources"));
  const { reply, error, reload } = sources;
  useEffect(() => {
    const isChanging = reply?.indexing || reply?.complete === false;
    // A hidden tab gets no frames, and so asks nothing.
    const timer = setTimeout(() => requestAnimationFrame(reload), isChanging ? 1000 : error ? 5000 : 20_000);
    return () => clearTimeout(timer);
  }, [reply, error, reload]);
  return sources;
}

/** Code-host selectors have no files of their own. */
export const repositories = (sources: Sources) => sources.sources.filter((source) => source.kind !== "host");
