import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { escapeRegex } from "../code/text";
import { number } from "../format";
import { useKeys } from "../navigation/keys";
import { WHOLE_UP_TO, type Layout } from "./layout";

const MOST_MATCHES = 10_000;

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
  const [{ text, current }, setState] = useState({ text: "", current: 0 });
  const pattern = useMemo(() => (text ? new RegExp(escapeRegex(text), "gi") : undefined), [text]);
  const rows = useMemo(() => (pattern ? matchingRows(layout, pattern) : []), [layout, pattern]);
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
      setState({ text, current: (current + rows.length + (shiftKey ? -1 : 1)) % rows.length });
    if (key === "Escape") {
      setState({ text: "", current: 0 });
      document.querySelector<HTMLElement>(".file-lines")?.focus();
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
        onInput={({ currentTarget }) => setState({ text: currentTarget.value, current: 0 })}
        onKeyDown={onKeyDown}
      />
    </div>
  );
}
