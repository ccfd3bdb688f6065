import type { ComponentChildren } from "preact";

import type { Colour, LineColours } from "./colours";
import { IDENTIFIER, type Mark } from "./text";

interface Props {
  text: string;
  colours?: LineColours;
  marks?: Mark[];
  /** Wraps each identifier in a `.name` element, to be clicked. */
  hasNames?: boolean;
}

const NAMELESS: Colour[] = ["comment", "string", "keyword"];

/** One line of text, coloured and marked. */
export function Code({ text, colours = [], marks = [], hasNames }: Props) {
  const parts: ComponentChildren[] = [];
  let at = 0;
  for (const { end, colour } of [...colours, { end: text.length, colour: "plain" as const }]) {
    if (end <= at) continue;
    const stretch = text.slice(at, end);
    const pieces = hasNames && !NAMELESS.includes(colour) ? stretch.split(IDENTIFIER) : [stretch];
    pieces.forEach((piece, index) => {
      // The letters of a number such as 0xff are no name.
      const isName = index % 2 === 1 && !/\d/.test(text[at - 1] ?? "");
      const classes = [colour !== "plain" && `syntax-${colour}`, isName && "name"].filter(Boolean).join(" ");
      const content = marked(piece, at, marks);
      if (piece) parts.push(classes ? <span class={classes}>{content}</span> : content);
      at += piece.length;
    });
  }
  return <>{parts}</>;
}

function marked(piece: string, offset: number, marks: Mark[]) {
  const parts: ComponentChildren[] = [];
  let at = 0;
  for (const [start, end] of marks) {
    const from = Math.max(at, start - offset);
    const to = Math.min(piece.length, end - offset);
    if (from >= to) continue;
    parts.push(piece.slice(at, from), <mark>{piece.slice(from, to)}</mark>);
    at = to;
  }
  return at ? [...parts, piece.slice(at)] : piece;
}
