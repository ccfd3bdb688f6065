import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { currentVisit, useVisit } from "./router";

const positions = new Map<number, number>();

/**
 * Puts a page's main scroller back where it was when Back or Forward leads here. Otherwise `place`
 * positions it, whenever `subject` changes or the same link is followed again.
 */
export function useScrollMemory(
  scroller: RefObject<HTMLElement | null>,
  subject: unknown,
  place: (element: HTMLElement) => void,
) {
  const visit = useVisit();
  const placed = useRef<unknown>(positions);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const position = visit.isReturn ? positions.get(visit.entry) : undefined;
    if (position !== undefined) element.scrollTop = position;
    else if (placed.current !== subject || visit.isRepeat) place(element);
    placed.current = subject;
    const remember = () => void (currentVisit() === visit && positions.set(visit.entry, element.scrollTop));
    remember();
    element.addEventListener("scroll", remember, { passive: true });
    return () => element.removeEventListener("scroll", remember);
    // eslint-disable-next-line hooks/exhaustive-deps -- `place` belongs to `subject`.
  }, [scroller, subject, visit]);
}
