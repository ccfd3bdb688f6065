import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";

import { useScrollMemory } from "../navigation/scroll";
import { useTitle } from "../navigation/title";

/** A page that scrolls as a whole, and returns to its top when `subject` changes. */
export function Page(props: {
  title: string;
  class: string;
  subject?: unknown;
  children: ComponentChildren;
}) {
  const scroller = useRef<HTMLElement>(null);
  useTitle(props.title);
  useScrollMemory(scroller, props.subject, (element) => (element.scrollTop = 0));
  return (
    <main ref={scroller} class="scrolls" tabIndex={0}>
      <div class={props.class}>{props.children}</div>
    </main>
  );
}
