//! Sidecars: files beside a segment that are derived from its stored text.
//!
//! A missing or outdated one is made again while searches go on, so a new kind needs no new index format.

mod kind;
pub mod stems;
pub mod symbols;

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::time::Instant;

use nearmiss_lang::Language;
use nearmiss_lang::symbols::{Extractor, VERSION, supports};
use serde::{Deserialize, Serialize};

pub use self::kind::Pass;
pub(crate) use self::kind::{Sidecar, Unwritten};
use crate::file_id::FileId;
use crate::part::Part;
use crate::progress::Progress;
use crate::{Result, Snapshot};

/// Every kind. To add one, implement [`Sidecar`] in a new file and list it here.
const KINDS: &[&dyn Sidecar] = &[&stems::Stems, &symbols::Symbols];

/// One of the listed kinds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SidecarKind(usize);

impl SidecarKind {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..KINDS.len()).map(Self)
    }

    pub fn get(self) -> &'static dyn Sidecar {
        KINDS[self.0]
    }

    /// The kind's file extension and key in a manifest: its name, and its version unless that is 1.
    pub fn label(self) -> String {
        self.label_of(self.get().version())
    }

    /// The kind that has or once had this label.
    pub fn with_any_version(label: &str) -> Option<Self> {
        Self::all().find(|kind| (1..=kind.get().version()).any(|version| kind.label_of(version) == label))
    }

    fn label_of(self, version: u32) -> String {
        let name = self.get().name();
        if version == 1 { name.to_owned() } else { format!("{name}{version}") }
    }
}

/// A segment's file of each kind, as a manifest lists them. Files of other versions are ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Labelled", into = "Labelled")]
pub(crate) struct SidecarFiles([Option<FileId>; KINDS.len()]);

type Labelled = BTreeMap<String, Option<FileId>>;

impl SidecarFiles {
    pub fn get(&self, kind: SidecarKind) -> Option<FileId> {
        self.0[kind.0]
    }

    pub fn set(&mut self, kind: SidecarKind, id: Option<FileId>) {
        self.0[kind.0] = id;
    }

    pub fn iter(self) -> impl Iterator<Item = (SidecarKind, FileId)> {
        SidecarKind::all().filter_map(move |kind| Some((kind, self.get(kind)?)))
    }

    pub fn retain(&mut self, is_kept: impl Fn(SidecarKind, FileId) -> bool) {
        for (kind, id) in self.iter() {
            self.set(kind, is_kept(kind, id).then_some(id));
        }
    }
}

impl From<Labelled> for SidecarFiles {
    fn from(files: Labelled) -> Self {
        Self(std::array::from_fn(|place| files.get(&SidecarKind(place).label()).copied().flatten()))
    }
}

impl From<SidecarFiles> for Labelled {
    fn from(files: SidecarFiles) -> Self {
        SidecarKind::all().map(|kind| (kind.label(), files.get(kind))).collect()
    }
}

/// A sidecar that has been built and not yet [published](crate::write::Writer::publish_sidecar).
pub struct Draft {
    pub(crate) segment: FileId,
    pub(crate) kind: SidecarKind,
    pub(crate) content: Box<dyn Unwritten>,
}

/// How much of a segment's text a pass has yet to see, for all kinds together.
pub fn pending_bytes(part: &Part, pass: Pass) -> Result<u64> {
    KINDS.iter().map(|sidecar| sidecar.pending_bytes(part, pass)).sum()
}

/// Hashes all that [`pending_bytes`] depends on, which takes far less time than counting them.
pub fn hash_state(snapshot: &Snapshot, hasher: &mut impl Hasher) {
    let parsed = Language::all().filter(|&language| supports(Extractor::Syntax, language));
    (KINDS.len(), VERSION, parsed.count()).hash(hasher);
    snapshot.shards().iter().for_each(|shard| shard.table_id.hash(hasher));
    snapshot.parts().flat_map(|part| &part.sidecars).for_each(|sidecar| sidecar.id.hash(hasher));
}

/// Builds the first of a segment's sidecars that has work pending, as far as it gets by `deadline`.
pub fn build_next(part: &Part, pass: Pass, deadline: Instant, progress: &Progress) -> Result<Option<Draft>> {
    for kind in SidecarKind::all() {
        if kind.get().pending_bytes(part, pass)? > 0 {
            let content = kind.get().build(part, pass, deadline, progress)?;
            return Ok(Some(Draft { segment: part.id(), kind, content }));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_s_sidecars_of_other_kinds_and_versions_are_passed_over() {
        let read = |json: &str| {
            let files: SidecarFiles = serde_json::from_str(json).unwrap();
            Vec::from_iter(files.iter().map(|(kind, id)| format!("{id}.{}", kind.label())))
        };
        assert_eq!(read(r#"{"symbols": 1, "later": 2}"#), ["0000000000000001.symbols"]);
        assert!(read(r#"{"symbols99": 1, "symbols": null}"#).is_empty());
        assert!(SidecarKind::with_any_version("symbols99").is_none());
    }
}
