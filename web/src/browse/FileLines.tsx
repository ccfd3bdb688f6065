import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { Code } from "../code/Code";
import { colouring, useColours } from "../code/colours";
import { namesIn } from "../code/names";
import { escapeRegex, type Mark } from "../code/text";
import type { Gutter } from "../history/blame";
import { useKeys } from "../navigation/keys";
import { changed, linesHash, positionText, type LineRange } from "../navigation/links";
import { currentVisit, navigate } from "../navigation/router";
import { useScrollMemory } from "../navigation/scroll";
import { revealRow, Rows } from "../widgets/Rows";
import type { Found } from "./FindInFile";
import { ROW_HEIGHT, topRow, WHOLE_UP_TO, type Layout } from "./layout";

/** Enough of a folded line around a row to see a match that crosses the fold. */
const FOLD_OVERLAP = 200;

interface Props {
  layout: Layout;
  language: string;
  selected?: LineRange;
  symbol?: string;
  found?: Found;
  gutter?: Gutter;
}

const select = (from: number, to?: number) =>
  navigate(changed(currentVisit().url, {}, linesHash(from, to)), "replace");

/** Asks about the name in a `.name` element by its place, since two things may share a name. */
function lookUp(name: Element, layout: Layout) {
  const row = name.closest<HTMLElement>("[data-line]");
  const line = Number(row?.dataset.line);
  const inRow = document.createRange();
  inRow.setStart(name.closest("code") ?? name, 0);
  inRow.setEndBefore(name);
  const before = layout.lines[line - 1]?.slice(0, Number(row?.dataset.start ?? 0) + inRow.toString().length);
  const at = positionText(line, new TextEncoder().encode(before).length + 1);
  navigate(changed(currentVisit().url, { at, symbol: name.textContent }, linesHash(line)));
}

export function FileLines({ layout, language, selected, symbol, found, gutter }: Props) {
  const { rows, firstRows, pieceStarts } = layout;
  const scroller = useRef<HTMLDivElement>(null);
  const isSelectingHere = useRef(false);

  useScrollMemory(scroller, selected, (element) => {
    const row = selected && (firstRows[selected.first - 1] ?? rows.length - 1);
    if (row !== undefined && !isSelectingHere.current) revealRow(element, row, ROW_HEIGHT);
  });
  useLayoutEffect(() => {
    isSelectingHere.current = false;
  });
  useLayoutEffect(() => {
    if (scroller.current && found?.row !== undefined) revealRow(scroller.current, found.row, ROW_HEIGHT);
  }, [found]);
  useLayoutEffect(() => {
    if (document.activeElement === document.body) scroller.current?.focus();
  }, []);

  function move(by: number) {
    const top = rows[topRow(scroller.current)]?.line ?? 1;
    select(selected ? Math.max(1, Math.min(firstRows.length, selected.first + by)) : top);
  }

  function lookUpNextName() {
    const elements = scroller.current?.querySelectorAll(`[data-line="${selected?.first}"] .name`) ?? [];
    const names = [...new Set([...elements].map((element) => element.textContent))];
    const name = names[(names.indexOf(symbol ?? "") + 1) % names.length];
    const element = [...elements].find(({ textContent }) => textContent === name);
    if (element) lookUp(element, layout);
  }

  useKeys({ j: () => move(1), k: () => move(-1), n: lookUpNextName });

  function onClick(event: MouseEvent) {
    const target = event.target as Element;
    const line = Number(target.closest<HTMLElement>("[data-line]")?.dataset.line);
    const name = target.closest(".name");
    if (target.matches("a.line-number") && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      isSelectingHere.current = true;
      select(event.shiftKey && selected ? selected.first : line, line);
    } else if (name && getSelection()?.isCollapsed) {
      lookUp(name, layout);
    }
  }

  const word = useMemo(
    () => (symbol ? new RegExp(`(?<![\\w$])${escapeRegex(symbol)}(?![\\w$])`, "g") : undefined),
    [symbol],
  );
  const shared = {
    layout,
    language,
    selected,
    gutter,
    pattern: found?.pattern ?? word,
    currentRow: found?.row,
  };
  return (
    <div
      class="file-text code"
      style={{ "--digits": String(firstRows.length).length, "--columns": layout.columns }}
      onClick={onClick}
    >
      <Rows
        class="file-lines"
        count={rows.length}
        rowHeight={ROW_HEIGHT}
        wholeUpTo={WHOLE_UP_TO}
        label="File contents"
        scroller={scroller}
      >
        {(from, to) =>
          pieceStarts.slice(0, -1).flatMap((start, piece) => {
            const end = pieceStarts[piece + 1] ?? start;
            const first = Math.max(from, firstRows[start] ?? 0);
            const last = Math.min(to, firstRows[end] ?? rows.length);
            return first < last
              ? [<Piece key={piece} {...shared} start={start} end={end} from={first} to={last} />]
              : [];
          })
        }
      </Rows>
    </div>
  );
}

interface PieceProps extends Pick<Props, "layout" | "language" | "selected" | "gutter"> {
  /** The piece's lines, counted from 0. */
  start: number;
  end: number;
  /** Those of its rows that are rendered. */
  from: number;
  to: number;
  pattern?: RegExp;
  currentRow?: number;
}

function Piece({
  layout,
  language,
  selected,
  gutter,
  start,
  end,
  from,
  to,
  pattern,
  currentRow,
}: PieceProps) {
  const colours = useColours(
    useMemo(() => colouring(language, layout.lines.slice(start, end)), [language, layout, start, end]),
  );
  const { url } = currentVisit();
  const page = changed(url, {}, "");
  return (
    <>
      {layout.rows.slice(from, to).map((row, index) => {
        const line = layout.lines[row.line - 1] ?? "";
        const text = line.slice(row.start, row.end);
        const isSelected = selected && selected.first <= row.line && row.line <= selected.last;
        const offset = Math.max(0, row.start - FOLD_OVERLAP);
        const matches = pattern ? [...line.slice(offset, row.end + FOLD_OVERLAP).matchAll(pattern)] : [];
        const marks = matches.map(({ index, 0: { length } }): Mark => [
          offset + index - row.start,
          offset + index - row.start + length,
        ]);
        return (
          <div
            key={from + index}
            class={`line ${isSelected ? "selected" : ""} ${from + index === currentRow ? "current" : ""}`}
            data-line={row.line}
            data-start={row.start || undefined}
          >
            {gutter?.(row.start ? undefined : row.line)}
            {row.start ? (
              <span class="line-number" />
            ) : (
              <a class="line-number" href={page + linesHash(row.line)} tabIndex={-1}>
                {row.line}
              </a>
            )}
            <code>
              <Code
                text={text}
                colours={colours?.[row.line - 1 - start]}
                marks={marks}
                names={namesIn(text, language)}
              />
            </code>
          </div>
        );
      })}
    </>
  );
}
