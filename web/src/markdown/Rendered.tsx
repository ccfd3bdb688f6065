import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { FileText } from "../api/types";
import { useModule } from "../api/useModule";
import { linesOf, type Place } from "../navigation/links";
import { useVisit } from "../navigation/router";
import { useScrollMemory } from "../navigation/scroll";
import { Pending } from "../widgets/States";

/** A larger file would hold up the page, and is shown as text. */
export const MOST_RENDERED_BYTES = 500_000;

export const isMarkdown = (path: string) => /\.(md|markdown)$/i.test(path);

export const canRender = ({ path, size }: FileText) => isMarkdown(path) && size <= MOST_RENDERED_BYTES;

/** Lines, names and blame belong to the source. */
export const showsSource = ({ hash, searchParams }: URL) =>
  !!linesOf(hash) || ["plain", "blame", "symbol"].some((name) => searchParams.has(name));

export const useMarkdown = (isNeeded = true) => useModule("markdown", () => import("./render"), isNeeded);

interface Props {
  text: string;
  place: Place;
  scroller: RefObject<HTMLElement | null>;
}

/** A Markdown file as a document, scrolled to the heading that the address names. */
export function Rendered({ text, place: { repo, path, rev }, scroller }: Props) {
  const { hash } = useVisit().url;
  const loading = useMarkdown();
  const markdown = loading.reply;
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (markdown) parent.current?.replaceChildren(markdown.render(text, { repo, path, rev }));
  }, [markdown, text, repo, path, rev]);
  useScrollMemory(scroller, markdown && hash, () => {
    const anchors = parent.current?.querySelectorAll<HTMLElement>("[data-anchor]") ?? [];
    const isNamed = ({ dataset }: HTMLElement) =>
      `#${encodeURIComponent(dataset.anchor ?? "")}`.toLowerCase() === hash.toLowerCase();
    [...anchors].find(isNamed)?.scrollIntoView();
  });
  return markdown ? <div ref={parent} class="markdown" /> : <Pending of={loading} />;
}
