import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { endpoint, get, recall } from "../api/client";
import type { Entry } from "../api/types";
import { fileLink, treeLink, type Place } from "../navigation/links";
import { isPlainClick } from "../navigation/router";
import { Icon } from "../widgets/Icon";
import { revealRow, Rows } from "../widgets/Rows";

const ROW_HEIGHT = 28;

export const entryLink = (place: Place, { kind, path }: Entry) =>
  (kind === "folder" ? treeLink : fileLink)({ ...place, path });

/** The root, and each folder on the way to a path. */
const foldersAbove = (path: string) =>
  path.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/"));

export function FileTree({ place, isFile }: { place: Place; isFile: boolean }) {
  const { repo, rev, path } = place;
  const [open, setOpen] = useState(new Set<string>());
  const [listings, setListings] = useState(new Map<string, Entry[]>());
  const asked = useRef(new Set<string>());

  useLayoutEffect(
    () => setOpen((open) => new Set([...open, ...foldersAbove(isFile ? path : `${path}/`)])),
    [path, isFile],
  );
  useEffect(() => {
    for (const folder of open) {
      if (asked.current.has(folder)) continue;
      asked.current.add(folder);
      const address = endpoint("tree", { repo, path: folder, rev });
      Promise.resolve(recall(address) ?? get(address)).then(
        ({ entries }) => setListings((listings) => new Map(listings).set(folder, entries)),
        // The main view reports errors. Opening the folder again asks again.
        () => asked.current.delete(folder),
      );
    }
  }, [open, repo, rev]);

  const rows = useMemo(() => {
    const below = (folder: string, depth: number): { entry: Entry; depth: number }[] =>
      (open.has(folder) ? (listings.get(folder) ?? []) : []).flatMap((entry) => [
        { entry, depth },
        ...below(entry.path, depth + 1),
      ]);
    return below("", 0);
  }, [open, listings]);

  const scroller = useRef<HTMLDivElement>(null);
  const revealed = useRef<string>(undefined);
  useLayoutEffect(() => {
    const row = rows.findIndex(({ entry }) => entry.path === path);
    if (row < 0 || revealed.current === path || !scroller.current) return;
    revealRow(scroller.current, row, ROW_HEIGHT);
    revealed.current = path;
  }, [rows, path]);

  function toggle(event: MouseEvent, folder: string) {
    if (!isPlainClick(event)) return;
    event.preventDefault();
    const next = new Set(open);
    if (!next.delete(folder)) next.add(folder);
    setOpen(next);
  }

  return (
    <Rows count={rows.length} rowHeight={ROW_HEIGHT} label="File tree" scroller={scroller}>
      {(from, to) =>
        rows.slice(from, to).map(({ entry, depth }) => {
          const unfolds = entry.kind === "folder" && !entry.left_out;
          const isOpen = open.has(entry.path);
          return (
            <a
              key={entry.path}
              class={entry.left_out ? "row unindexed" : "row"}
              href={entryLink(place, entry)}
              title={entry.name}
              style={{ "--depth": depth }}
              aria-current={entry.path === path}
              aria-expanded={unfolds ? isOpen : undefined}
              tabIndex={-1}
              data-step
              onClick={unfolds ? (event) => toggle(event, entry.path) : undefined}
            >
              <Icon name={unfolds ? (isOpen ? "down" : "right") : entry.kind} /> <span>{entry.name}</span>
            </a>
          );
        })
      }
    </Rows>
  );
}
