import type { ComponentChildren } from "preact";

import type { LineColours } from "./colours";
import type { Mark } from "./text";

interface Props {
  text: string;
  colours?: LineColours;
  marks?: Mark[];
}

/** One line of text, coloured and marked. */
export function Code({ text, colours = [], marks = [] }: Props) {
  const parts: ComponentChildren[] = [];
  let at = 0;
  for (const { end, colour } of [...colours, { end: text.length, colour: "plain" }]) {
    if (end <= at) continue;
    const content = marked(text.slice(at, end), at, marks);
    parts.push(colour === "plain" ? content : <span class={`syntax-${colour}`}>{content}</span>);
    at = end;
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
