import type { ComponentChildren } from "preact";

import type { Colour, LineColours } from "./colours";
import type { Name } from "./names";
import type { Mark } from "./text";

interface Props {
  text: string;
  colours?: LineColours;
  marks?: Mark[];
  /** Those outside comments, strings and keywords become `.name` elements, to be clicked. */
  names?: Name[];
}

const NAMELESS: Colour[] = ["comment", "string", "keyword"];

/** One line of text, coloured and marked. */
export function Code({ text, colours = [], marks = [], names = [] }: Props) {
  const parts: ComponentChildren[] = [];
  let at = 0;
  function writeUpTo(end: number, colour: Colour, isName = false) {
    if (end <= at) return;
    const classes = [colour !== "plain" && `syntax-${colour}`, isName && "name"].filter(Boolean).join(" ");
    const content = marked(text.slice(at, end), at, marks);
    parts.push(classes ? <span class={classes}>{content}</span> : content);
    at = end;
  }
  for (const { end, colour } of [...colours, { end: text.length, colour: "plain" as const }]) {
    for (const name of NAMELESS.includes(colour) ? [] : names) {
      if (name.start < at || name.start >= end) continue;
      writeUpTo(name.start, colour);
      // A grammar may colour a name's last sign as an operator; the name stays whole.
      writeUpTo(name.start + name.text.length, colour, true);
    }
    writeUpTo(end, colour);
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
