import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { number } from "../format";

const MOST_AT_ONCE = 200;

/** The first items of a list, and a button for more. */
export function Capped<Item>(props: {
  items: Item[];
  first: number;
  children: (shown: Item[]) => ComponentChildren;
}) {
  const [shown, setShown] = useState(props.first);
  const more = Math.min(MOST_AT_ONCE, props.items.length - shown);
  return (
    <>
      {props.children(props.items.slice(0, shown))}
      {more > 0 && (
        <button class="text-button" onClick={() => setShown(shown + more)}>
          Show {number(more)} more
        </button>
      )}
    </>
  );
}
