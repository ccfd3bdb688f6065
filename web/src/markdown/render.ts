// From Markdown to elements that can only be read and followed. Loaded with the first Markdown file.

import DOMPurify from "dompurify";
import { Marked, type Token } from "marked";

import { fileLink, treeLink, type Place } from "../navigation/links";

/** No forms, frames, styles or classes, so a document cannot pass for a part of the page. */
const ALLOWED = {
  ALLOWED_TAGS:
    `a b blockquote br code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img ins kbd li ol p pre s
    samp span strong sub summary sup table tbody td tfoot th thead tr tt ul`.split(/\s+/),
  ALLOWED_ATTR: "align alt colspan data-line href id name open rowspan start title".split(" "),
  ALLOW_ARIA_ATTR: false,
  ALLOW_DATA_ATTR: false,
  RETURN_DOM_FRAGMENT: true as const,
};
const HEADINGS = "h1, h2, h3, h4, h5, h6";
/** Stands for the repository's root while a relative link is resolved. */
const ROOT = "https://repository.invalid";

/** HTML that is not safe yet. Headings have their line in the source. */
function htmlOf(markdown: string) {
  const text = markdown.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const lines = new Map<Token, number>();
  const marked = new Marked({
    renderer: {
      heading(token) {
        const { depth, tokens } = token;
        return `<h${depth} data-line="${lines.get(token) ?? 0}">${this.parser.parseInline(tokens)}</h${depth}>`;
      },
      checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
    },
  });
  // Front matter would be read as a heading. It becomes a block of code, with as many lines.
  const source = text.replace(/^---\n([\w-]+:[^]*?\n)---$/m, (all, body, at) =>
    at ? all : `~~~~\n${body}~~~~`,
  );
  const tokens = marked.lexer(source);
  let [offset, line] = [0, 1];
  for (const token of tokens.filter(({ type }) => type !== "space")) {
    const start = Math.max(offset, source.indexOf(token.raw.trimEnd(), offset));
    line += source.slice(offset, start).split("\n").length - 1;
    lines.set(token, line);
    line += token.raw.trimEnd().split("\n").length - 1;
    offset = start + token.raw.trimEnd().length;
  }
  return marked.parser(tokens);
}

/** Safe elements. What a link may point at has a `data-anchor`, since an `id` could collide with the page's. */
function parse(markdown: string) {
  const fragment = DOMPurify.sanitize(htmlOf(markdown), ALLOWED) ?? new DocumentFragment();
  // The index holds no images, and the page asks no other host for anything.
  for (const image of fragment.querySelectorAll("img")) {
    image.replaceWith(
      Object.assign(document.createElement("span"), {
        className: "image",
        textContent: image.alt || "image",
      }),
    );
  }
  const seen = new Map<string, number>();
  for (const heading of fragment.querySelectorAll<HTMLElement>(HEADINGS)) {
    // As on GitHub, for which documents are written.
    const slug = heading.textContent
      .trim()
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-");
    const repeats = seen.get(slug) ?? 0;
    seen.set(slug, repeats + 1);
    heading.dataset.anchor = repeats ? `${slug}-${repeats}` : slug;
  }
  for (const element of fragment.querySelectorAll<HTMLElement>("[id], [name]")) {
    element.dataset.anchor = element.id || (element.getAttribute("name") ?? "");
    for (const name of ["id", "name"]) element.removeAttribute(name);
  }
  return fragment;
}

/** Where a document's link leads on this page; nothing for one that leads nowhere safe. */
function resolve(href: string, place: Place) {
  if (href.startsWith("#")) return { href: location.pathname + location.search + href };
  try {
    const url = new URL(href, `${ROOT}/${place.path.split("/").map(encodeURIComponent).join("/")}`);
    if (url.origin !== ROOT) {
      return /^(https?|mailto):$/.test(url.protocol)
        ? { href: url.href, target: "_blank", rel: "noreferrer" }
        : undefined;
    }
    const path = decodeURIComponent(url.pathname).replace(/^\/|\/$/g, "");
    return { href: (url.pathname.endsWith("/") ? treeLink : fileLink)({ ...place, path }) + url.hash };
  } catch {
    return undefined;
  }
}

export function render(markdown: string, place: Place) {
  const fragment = parse(markdown);
  for (const link of fragment.querySelectorAll("[href]")) {
    const attributes = link.matches("a") && resolve(link.getAttribute("href") ?? "", place);
    link.removeAttribute("href");
    Object.assign(link, attributes);
  }
  // The keyboard can then scroll them sideways.
  for (const wide of fragment.querySelectorAll<HTMLElement>("pre, table")) wide.tabIndex = 0;
  return fragment;
}

/** A heading that is written as HTML has the line 0. */
export const headingsOf = (markdown: string) =>
  [...parse(markdown).querySelectorAll<HTMLElement>(HEADINGS)].map(({ textContent, tagName, dataset }) => ({
    name: textContent.trim() || "(untitled)",
    depth: Number(tagName[1]) - 1,
    line: Number(dataset.line) || 0,
    anchor: dataset.anchor ?? "",
  }));
