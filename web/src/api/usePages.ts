import { useLayoutEffect, useMemo, useState } from "preact/hooks";

import type { Endpoint } from "./client";
import { useReply } from "./useReply";

/** The later pages of each first page, so that Back finds a list as long as it was left. */
const laterPages = new WeakMap<object, object[]>();

/** Grows a list from its first page. `addressOf` gives the address that follows the pages so far, if any does. */
export function usePages<Page extends object>(
  first: Page,
  addressOf: (pages: Page[]) => Endpoint<Page> | undefined,
) {
  const later = laterPages.get(first) as Page[] | undefined;
  const pages = useMemo(() => [first, ...(later ?? [])], [first, later]);
  const [toExtend, setToExtend] = useState<Page[]>();
  const address = addressOf(pages);
  const next = useReply(toExtend === pages ? address : undefined);

  useLayoutEffect(() => {
    if (!next.reply) return;
    laterPages.set(first, [...(later ?? []), next.reply]);
    setToExtend(undefined);
  }, [first, later, next.reply]);

  return { pages, next, more: address ? () => setToExtend(pages) : undefined };
}
