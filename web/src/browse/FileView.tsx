import { useMemo, useState } from "preact/hooks";

import { endpoint } from "../api/client";
import type { FileText } from "../api/types";
import { useReply } from "../api/useReply";
import { count, number, size } from "../format";
import { blameGutter } from "../history/blame";
import { Waiting } from "../history/Waiting";
import { changed, linesOf, logLink, queryString, type Place } from "../navigation/links";
import { useVisit } from "../navigation/router";
import { CopyButton } from "../widgets/CopyButton";
import { HostLink } from "../widgets/Icon";
import { Empty, Notice, Pending, Warnings } from "../widgets/States";
import { FileLines } from "./FileLines";
import { FindInFile, type Found } from "./FindInFile";
import { layOut } from "./layout";

export function FileView({ place, symbol }: { place: Place; symbol?: string }) {
  const loading = useReply(endpoint("file", place));
  const file = loading.reply;
  if (!file) return <Pending of={loading} />;
  if (file.left_out) {
    return (
      <Empty icon="file" title="This file is not indexed">
        <p>Left out: {file.left_out}</p>
        <HostLink url={file.url} />
      </Empty>
    );
  }
  return file.text ? (
    <LoadedFile file={file} place={place} symbol={symbol} />
  ) : (
    <Empty icon="file" title="This file is empty" />
  );
}

/** About how many characters fit beside the line numbers. */
const visibleColumns = () =>
  Math.max(30, Math.floor(((document.querySelector("main")?.clientWidth ?? innerWidth) - 110) / 7.9));

function LoadedFile({ file, place, symbol }: { file: FileText; place: Place; symbol?: string }) {
  const { url } = useVisit();
  const { hash } = url;
  const showsBlame = url.searchParams.has("blame");
  const blame = useReply(showsBlame ? endpoint("blame", place) : undefined);
  const gutter = useMemo(() => blame.reply && blameGutter(blame.reply), [blame.reply]);
  const layout = useMemo(() => layOut(file.text, visibleColumns()), [file]);
  const selected = useMemo(() => linesOf(hash), [hash]);
  const [found, setFound] = useState<Found>();
  const copied = () =>
    selected ? layout.lines.slice(selected.first - 1, selected.last).join("\n") : file.text;
  return (
    <>
      <div class="tool-bar">
        <small>
          {file.language} · {count(file.line_count, "line")} · {size(file.size)}{" "}
          {file.is.map((kind) => (
            <span key={kind} class="tag">
              {kind}
            </span>
          ))}
        </small>
        <FindInFile layout={layout} onFound={setFound} />
        <a
          class="button"
          href={changed(url, { blame: showsBlame ? undefined : 1 })}
          aria-busy={blame.isLoading}
        >
          {showsBlame ? "Hide blame" : "Blame"}
        </a>
        <a class="button" href={logLink(place)}>
          History
        </a>
        <a class="button" href={`api/v1/raw${queryString(place)}`} target="_blank">
          Raw
        </a>
        <CopyButton label={selected ? "Copy the selected lines" : "Copy the file"} text={copied} />
        <HostLink url={file.url && file.url + (selected ? `#L${selected.first}` : "")} />
      </div>
      {(file.is_truncated || layout.isCut) && (
        <Notice>
          This file is too large to show whole, and stops at line {number(layout.firstRows.length)}. Raw has
          all of it.
        </Notice>
      )}
      {blame.isLoading && <Waiting />}
      {blame.error && <Notice>{blame.error.message}</Notice>}
      {blame.reply && <Warnings of={blame.reply} />}
      <FileLines
        layout={layout}
        language={file.language}
        selected={selected}
        symbol={symbol}
        found={found}
        gutter={gutter}
      />
    </>
  );
}
