// What Back and Forward bring back beside the address: the focus, and whatever a view asks to have remembered.

import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { currentVisit, useVisit } from "./router";

const memories = new Map<number, Map<string, unknown>>();

/** What is remembered for a history entry, by name. */
export function memoryOf<Value>(entry = currentVisit().entry) {
  if (!memories.has(entry)) memories.set(entry, new Map());
  return memories.get(entry) as Map<string, Value>;
}

/** State that each history entry remembers under `name`. A view that stays open takes its value along. */
export function useRemembered<Value>(name: string, initial: Value) {
  const [, redraw] = useState({});
  const last = useRef<{ name: string; value?: Value }>({ name });
  const value = memoryOf<Value>().get(name) ?? (last.current.name === name ? last.current.value : undefined);
  if (value !== undefined) memoryOf().set(name, value);
  last.current = { name, value };
  function set(value: Value) {
    memoryOf().set(name, value);
    redraw({});
  }
  return [value ?? initial, set] as const;
}

type Followed = { href: string; index: number };

const linksTo = (href: string) => [...document.links].filter((link) => link.href === href);

addEventListener(
  "click",
  ({ target }) => {
    const clicked = target as Element;
    const link = clicked.closest("article")?.querySelector<HTMLAnchorElement>("a") ?? clicked.closest("a");
    if (link) memoryOf<Followed>().set("focus", { href: link.href, index: linksTo(link.href).indexOf(link) });
  },
  { capture: true },
);

/** On Back and Forward, focuses the link by which the page was left, as soon as it is there. */
export function useFocusMemory() {
  const visit = useVisit();
  useLayoutEffect(() => {
    const followed = visit.isReturn && memoryOf<Followed>().get("focus");
    if (!followed) return;
    const observer = new MutationObserver(() => restore(followed));
    const stop = () => observer.disconnect();
    function restore({ href, index }: Followed) {
      const link = linksTo(href)[index];
      link?.focus({ preventScroll: true });
      if (link) stop();
    }
    observer.observe(document.body, { childList: true, subtree: true });
    // The user has moved on.
    for (const event of ["keydown", "pointerdown"]) addEventListener(event, stop, { once: true });
    restore(followed);
    return stop;
  }, [visit]);
}
