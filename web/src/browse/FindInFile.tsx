import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { escapeRegex } from "../code/text";
import { number } from "../format";
import { useKeys } from "../navigation/keys";
import { topRow, WHOLE_UP_TO, type Layout } from "./layout";

const MOST_MATCHES = 10_000;
const IDLE = { text: "", from: 0, steps: 0 };

const scroller = () => document.querySelector<HTMLElement>(".file-lines");

export interface Found {
  pattern: RegExp;
  /** The row of the current match. */
  row?: number;
}

function matchingRows({ lines, rows, firstRows }: Layout, pattern: RegExp) {
  const found = [];
  for (const [index, firstRow] of firstRows.entries()) {
    let row = firstRow;
    for (const match of lines[index]?.matchAll(pattern) ?? []) {
      while ((rows[row]?.end ?? Infinity) <= match.index) row++;
      if (found.push(row) === MOST_MATCHES) return found;
    }
  }
  return found;
}

/** The browser's own find sees only the rendered rows, so in a long file this takes its shortcut. */
export function FindInFile({ layout, onFound }: { layout: Layout; onFound: (found?: Found) => void }) {
  const input = useRef<HTMLInputElement>(null);
  // Like a browser's, it begins at the row that was in view and then steps on.
  const [{ text, from, steps }, setState] = useState(IDLE);
  const pattern = useMemo(() => (text ? new RegExp(escapeRegex(text), "gi") : undefined), [text]);
  const rows = useMemo(() => (pattern ? matchingRows(layout, pattern) : []), [layout, pattern]);
  const first = Math.max(
    0,
    rows.findIndex((row) => row >= from),
  );
  const current = (first + steps) % Math.max(1, rows.length);
  useLayoutEffect(
    () => onFound(pattern && { pattern, row: rows[current] }),
    [onFound, pattern, rows, current],
  );

  const focus = () => {
    input.current?.focus();
    input.current?.select();
  };
  useKeys({ f: focus, "Command+f": layout.rows.length > WHOLE_UP_TO ? focus : undefined });

  function onKeyDown({ key, shiftKey }: KeyboardEvent) {
    if (key === "Enter" && rows.length)
      setState({ text, from, steps: steps + (shiftKey ? rows.length - 1 : 1) });
    if (key === "Escape") {
      setState(IDLE);
      scroller()?.focus();
    }
  }

  return (
    <div class="find">
      <small role="status">
        {text &&
          (rows.length
            ? `${number(current + 1)} of ${number(rows.length)}${rows.length === MOST_MATCHES ? "+" : ""}`
            : "No match")}
      </small>
      <input
        ref={input}
        class="field"
        aria-label="Find in file"
        placeholder="Find in file"
        spellcheck={false}
        value={text}
        onInput={({ currentTarget }) =>
          setState({ text: currentTarget.value, from: topRow(scroller()), steps: 0 })
        }
        onKeyDown={onKeyDown}
      />
    </div>
  );
}
