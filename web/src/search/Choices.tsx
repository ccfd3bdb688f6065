import { Icon } from "../widgets/Icon";
import { hiddenKinds, searchLink, togglingKind, type Search } from "./parameters";

const LABELS = { repo: "Repository", rev: "Branch", folder: "Folder", lang: "Language" };

/** What limits a search beside its text. A click removes it. */
export function Choices({ search }: { search: Search }) {
  const choices = [
    ...Object.entries(LABELS).map(([name, label]) => ({
      label,
      value: search[name as keyof typeof LABELS],
      without: { ...search, [name]: undefined },
    })),
    ...hiddenKinds(search).map((kind) => ({
      label: "Not",
      value: kind,
      without: togglingKind(search, kind),
    })),
  ].filter(({ value }) => value);
  return choices.length ? (
    <div class="choices" role="group" aria-label="Chosen files">
      {choices.map(({ label, value, without }) => (
        <a key={label + value} class="tag accent" href={searchLink(without)} title="Remove this filter">
          {label} <strong>{value}</strong> <Icon name="close" />
        </a>
      ))}
    </div>
  ) : null;
}
