// What is drawn on the lines in view: colours, names, matches and the selected lines.

import { Facet, RangeSet, StateEffect, type Line, type Range } from "@codemirror/state";
import { Decoration, EditorView, gutterLineClass, GutterMarker, ViewPlugin } from "@codemirror/view";

import type { Mark } from "../code/text";
import type { LineRange } from "../navigation/links";
import type { Syntax } from "./syntax";

interface Marked {
  selected?: LineRange;
  /** Its matches are marked, and `current` is the one that find is at. */
  pattern?: RegExp;
  current?: Mark;
}

export const marked = Facet.define<Marked, Marked>({ combine: ([first]) => first ?? {} });

/** Sent when more colours have come. */
export const redraw = StateEffect.define();

const NAME = Decoration.mark({ class: "name" });
const MATCH = Decoration.mark({ tagName: "mark" });
const CURRENT_MATCH = Decoration.mark({ tagName: "mark", class: "current" });
const SELECTED = Decoration.line({ class: "selected" });
const SELECTED_NUMBER = new (class extends GutterMarker {
  elementClass = "selected";
})();
const HIDDEN = Decoration.replace({});

/** Decorates the stretch of a line that is rendered: all of it, unless the line is very long. */
type Painter = (line: Line, from: number, to: number, view: EditorView) => Range<Decoration>[];

function layer(paint: Painter) {
  function draw(view: EditorView) {
    const ranges = [];
    for (const { from, to } of view.visibleRanges) {
      for (let at = from; at <= to;) {
        const line = view.state.doc.lineAt(at);
        ranges.push(paint(line, at, Math.min(to, line.to), view));
        at = line.to + 1;
      }
    }
    return Decoration.set(ranges.flat(), true);
  }
  return ViewPlugin.define(
    (view) => ({
      decorations: draw(view),
      update({ viewportChanged, transactions }) {
        if (viewportChanged || transactions.some(({ effects }) => effects.length))
          this.decorations = draw(view);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  );
}

const matches: Painter = (_, from, to, { state }) => {
  const { pattern, current } = state.facet(marked);
  return [...(pattern ? state.sliceDoc(from, to).matchAll(pattern) : [])].map(({ index, 0: { length } }) =>
    (from + index === current?.[0] ? CURRENT_MATCH : MATCH).range(from + index, from + index + length),
  );
};

/** The document has a file's byte order mark and carriage returns, so that they are copied. They are not shown. */
const lines: Painter = (line, _from, _to, { state }) => {
  const { selected } = state.facet(marked);
  const isSelected = selected && selected.first <= line.number && line.number <= selected.last;
  return [
    isSelected && SELECTED.range(line.from),
    line.from === 0 && line.text.startsWith("\uFEFF") && HIDDEN.range(0, 1),
    line.text.endsWith("\r") && HIDDEN.range(line.to - 1, line.to),
  ].filter((range) => !!range);
};

const selectedNumbers = gutterLineClass.compute([marked], (state) => {
  const { first = 1, last = 0 } = state.facet(marked).selected ?? {};
  const markers = [];
  for (let number = first; number <= Math.min(last, state.doc.lines); number++)
    markers.push(SELECTED_NUMBER.range(state.doc.line(number).from));
  return RangeSet.of(markers);
});

/** Later layers wrap earlier ones, so a name is one element whatever its colours. */
export function decorations(syntax: Syntax) {
  const colours: Painter = (line) =>
    syntax.coloursOf(line).flatMap(({ end, colour }, index, all) => {
      const start = Math.max(0, all[index - 1]?.end ?? 0);
      const isShown = colour !== "plain" && start < end;
      return isShown
        ? Decoration.mark({ class: `syntax-${colour}` }).range(line.from + start, line.from + end)
        : [];
    });
  const names: Painter = (line, from, to) =>
    syntax.namesOf(line, from, to).map(({ start, text }) => NAME.range(start, start + text.length));
  return [[matches, colours, names, lines].map(layer), selectedNumbers];
}
