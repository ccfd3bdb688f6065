import { useEffect, useRef } from "preact/hooks";

import type { Paging } from "../api/usePages";
import { Pending } from "./States";

/** The end of a paged list, which asks for the next page as it nears the view. */
export function More({ more, next }: Paging) {
  const end = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!end.current || !more) return;
    const root = end.current.closest(".scrolls");
    const observer = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && more(), {
      root,
      rootMargin: "600px",
    });
    observer.observe(end.current);
    return () => observer.disconnect();
  }, [more]);
  return (
    <div ref={end} class="more">
      <Pending of={next} />
    </div>
  );
}
