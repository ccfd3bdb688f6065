import { useQueries, useQuery, type UseQueryResult } from "@tanstack/preact-query";
import { useMemo, useRef } from "preact/hooks";

import { currentVisit } from "../navigation/router";
import { get } from "./cache";
import type { ApiError, Endpoint } from "./client";

export interface Loading<Reply> {
  /** The reply to the present address. */
  reply?: Reply;
  error?: ApiError;
  isLoading: boolean;
  reload: () => void;
}

type Outcome<Reply> = Pick<UseQueryResult<Reply>, "data" | "error" | "failureReason" | "isLoading"> & {
  refetch: () => unknown;
};

export function loadingOf<Reply>(outcome: Outcome<Reply>): Loading<Reply> {
  const { data, failureReason, isLoading, refetch } = outcome;
  // A failure that is being retried shows only if there is nothing else. A lost server has the page's one notice.
  const retried = data || failureReason?.code === "unreachable" ? null : failureReason;
  const error = outcome.error ?? retried ?? undefined;
  return { reply: error ? undefined : data, error, isLoading: isLoading && !error, reload: () => refetch() };
}

/**
 * The history entry at which a view began to show `subject`. Answers are kept under it, so Back finds a page as it
 * was left, while a new visit never shows an old answer.
 */
export function useEntryOf(subject: unknown) {
  // eslint-disable-next-line hooks/exhaustive-deps -- Only a new subject takes a new entry.
  return useMemo(() => currentVisit().entry, [subject]);
}

/** A reply, or else the one before it, to show in the meantime. Nothing is kept once nothing `isAsked`. */
export function useLatest<Reply>(reply: Reply | undefined, isAsked: boolean) {
  const latest = useRef<Reply>(undefined);
  if (reply || !isAsked) latest.current = reply;
  return latest.current;
}

const asking = <Reply>(address: Endpoint<Reply> | undefined, entry: number) => ({
  queryKey: ["answer", address, entry],
  queryFn: ({ signal }: { signal: AbortSignal }) => get<Reply>(address ?? "", signal),
  enabled: !!address,
});

/** Fetches an address, and cancels the request when the address changes. */
export function useReply<Reply>(address: Endpoint<Reply> | undefined) {
  const loading = loadingOf<Reply>(useQuery(asking(address, useEntryOf(address))));
  return { ...loading, latest: useLatest(loading.reply, !!address) };
}

/** The same for a list of addresses that grows and shrinks. */
export function useReplies<Reply>(addresses: Endpoint<Reply>[]) {
  const entry = useEntryOf(addresses.length > 0);
  const outcomes = useQueries({ queries: addresses.map((address) => asking(address, entry)) });
  return outcomes.map((outcome) => loadingOf<Reply>(outcome as Outcome<Reply>));
}
