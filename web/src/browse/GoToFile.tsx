import { useLayoutEffect, useState } from "preact/hooks";

import { endpoint } from "../api/client";
import { useReply } from "../api/useReply";
import { Code } from "../code/Code";
import { marksOf } from "../code/text";
import { fileLink, type Place } from "../navigation/links";
import { navigate } from "../navigation/router";
import { Dialog } from "../widgets/Dialog";
import { Icon } from "../widgets/Icon";
import { Pending, Warnings } from "../widgets/States";

/** Finds a file by some letters of its path, in one repository or in all. The server also reads a place, such as `a.go:12`. */
export function GoToFile({ within }: { within?: Place }) {
  const [text, setText] = useState("");
  const [chosen, setChosen] = useState(0);
  const [wantsToOpen, setWantsToOpen] = useState(false);
  const q = text.trim();
  const loading = useReply(q ? endpoint("paths", { q, repo: within?.repo, rev: within?.rev }) : undefined);
  const files = (!loading.error && loading.latest?.files) || [];
  const links = files.map(({ repo, path }) =>
    fileLink({ repo, path, rev: within?.rev }, loading.latest?.line ?? undefined),
  );

  // Enter waits for the answer to what was typed last.
  const toOpen = wantsToOpen && loading.reply && links[chosen];
  useLayoutEffect(() => {
    if (toOpen) navigate(toOpen, "replace");
  }, [toOpen]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter") setWantsToOpen(true);
    if ((event.key !== "ArrowDown" && event.key !== "ArrowUp") || !files.length) return;
    event.preventDefault();
    const next = (chosen + files.length + (event.key === "ArrowDown" ? 1 : -1)) % files.length;
    setChosen(next);
    document.getElementById(`path-${next}`)?.scrollIntoView({ block: "nearest" });
  }

  function onInput(text: string) {
    setText(text);
    setChosen(0);
    setWantsToOpen(false);
  }

  return (
    <Dialog title={within ? `Go to a file in ${within.repo}` : "Go to a file"}>
      <input
        class="field path-field"
        role="combobox"
        aria-label="File name"
        aria-controls="paths"
        aria-expanded={files.length > 0}
        aria-activedescendant={files[chosen] && `path-${chosen}`}
        placeholder="Some letters of its path"
        autocomplete="off"
        spellcheck={false}
        value={text}
        onInput={({ currentTarget }) => onInput(currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {loading.reply && <Warnings of={loading.reply} />}
      {files.length ? (
        <div id="paths" class="paths scrolls" role="listbox" aria-label="Files" tabIndex={0}>
          {files.map(({ repo, path, matches }, index) => (
            <a
              key={links[index]}
              id={`path-${index}`}
              class="row"
              role="option"
              aria-selected={index === chosen}
              href={links[index]}
              tabIndex={-1}
              data-replace
            >
              <Icon name="file" />{" "}
              <span>
                <Code text={path} marks={marksOf(path, matches)} />
              </span>{" "}
              {!within && <small>{repo}</small>}
            </a>
          ))}
        </div>
      ) : loading.reply || !q ? (
        <p class="pane-note">
          {q
            ? "No path has those letters."
            : "Typos are forgiven. Add :120 to open at that line, or paste a stack frame or a link."}
        </p>
      ) : (
        <Pending of={loading} />
      )}
    </Dialog>
  );
}
