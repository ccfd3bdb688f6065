// How a file's lines become rows of one height, and pieces that are coloured one at a time.

import { LONGEST_COLOURED_LINE } from "../code/colours";
import { splitLines } from "../code/text";

/** Browsers cap an element's height; Firefox at about 17 million pixels. */
const MOST_ROWS = 800_000;
/** A file of this many rows is rendered whole. */
export const WHOLE_UP_TO = 500;
export const ROW_HEIGHT = 20;
const PIECE_LINES = 1000;
const TAB_WIDTH = 4;

export interface Row {
  /** Counted from 1. */
  line: number;
  /** Where in the line this row starts and ends. */
  start: number;
  end: number;
}

export interface Layout {
  lines: string[];
  rows: Row[];
  /** The first row of each line. */
  firstRows: number[];
  /** The first line of each piece, counted from 0, and then the number of lines. */
  pieceStarts: number[];
  columns: number;
  isCut: boolean;
}

/** A minified line is folded into rows of `foldAt` characters, so that it is virtualised like any other text. */
export function layOut(text: string, foldAt: number): Layout {
  const lines = splitLines(text.replace(/^\uFEFF/, ""));
  const layout: Layout = { lines, rows: [], firstRows: [], pieceStarts: [0], columns: 0, isCut: false };
  for (const [index, line] of lines.entries()) {
    layout.isCut = layout.rows.length >= MOST_ROWS;
    if (layout.isCut) break;
    layout.firstRows.push(layout.rows.length);
    const isFolded = line.length > LONGEST_COLOURED_LINE;
    let start = 0;
    do {
      let end = isFolded ? Math.min(line.length, start + foldAt) : line.length;
      if ((line.codePointAt(end - 1) ?? 0) > 0xffff) end++;
      layout.rows.push({ line: index + 1, start, end });
      start = end;
    } while (start < line.length);
    if (!isFolded)
      layout.columns = Math.max(layout.columns, line.length + line.search(/[^\t]|$/) * (TAB_WIDTH - 1));

    // An unindented line after a blank one is seldom inside a comment or a string.
    const pieceLength = index - (layout.pieceStarts.at(-1) ?? 0);
    const isSafeCut = lines[index - 1] === "" && /^\S/.test(line);
    if (pieceLength >= (isSafeCut ? PIECE_LINES : 3 * PIECE_LINES)) layout.pieceStarts.push(index);
  }
  layout.pieceStarts.push(layout.firstRows.length);
  return layout;
}

/** The first row that is wholly in view. */
export const topRow = (scroller: Element | null) => Math.ceil((scroller?.scrollTop ?? 0) / ROW_HEIGHT);
