import { useCallback, useLayoutEffect, useMemo, useState } from "preact/hooks";

import { get, recall, type ApiError, type Endpoint } from "./client";

export interface Loading<Reply> {
  /** The reply to the present address. */
  reply?: Reply;
  /** That, or an earlier address's reply, to show in the meantime. */
  latest?: Reply;
  error?: ApiError;
  isLoading: boolean;
  reload: () => void;
}

/** Fetches an address, and cancels the request when the address changes. `prepare` runs before a reply is shown. */
export function useReply<Reply>(
  address: Endpoint<Reply> | undefined,
  prepare?: (reply: Reply) => Promise<unknown>,
): Loading<Reply> {
  const [reloads, setReloads] = useState(0);
  const [settled, setSettled] = useState<{ request?: object; reply?: Reply; error?: ApiError }>({});
  const request = useMemo(() => ({ address, recalled: address ? recall(address) : undefined }), [address]);
  const [reloaded, setReloaded] = useState<object>();

  // A layout effect starts the request a frame sooner.
  useLayoutEffect(() => {
    if (!request.address) return setSettled({});
    if (request.recalled && reloaded !== request) return setSettled({ request, reply: request.recalled });
    const controller = new AbortController();
    const { signal } = controller;
    get(request.address, signal).then(
      async (reply) => {
        await prepare?.(reply);
        if (!signal.aborted) setSettled({ request, reply });
      },
      (error: ApiError) => signal.aborted || setSettled(({ reply }) => ({ request, reply, error })),
    );
    return () => controller.abort();
  }, [request, reloaded, reloads, prepare]);

  const reload = useCallback(() => {
    setReloaded(request);
    setReloads((reloads) => reloads + 1);
  }, [request]);

  const isSettled = settled.request === request;
  const error = isSettled ? settled.error : undefined;
  const reply = error ? undefined : isSettled ? settled.reply : request.recalled;
  const latest = reply ?? settled.reply;
  const isLoading = !!address && !reply && !error;
  return useMemo(
    () => ({ reply, latest, error, isLoading, reload }),
    [reply, latest, error, isLoading, reload],
  );
}
