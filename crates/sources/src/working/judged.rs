//! Whether the ignore rules are still those by which a table's rows were chosen. If so, a survey can
//! stand in for a walk.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use nearmiss_index::Snapshot;
use nearmiss_index::table::file_name;

use super::fingerprints::{self, Fingerprints};
use super::folder::WorkingFolder;
use super::rows::Rows;
use super::survey;
use crate::folder::path_from;
use crate::folder::rule_files::{RuleFiles, makes_rules};
use crate::folder::rules::repository_root;

/// The fingerprints of tables, each with a scope and the rules that its rows there obey.
const RULES: &str = "rules";
/// How many are kept, for searches in several subfolders.
const KEPT: usize = 16;

/// A hash of every input of a folder's rules.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) struct RuleInputs(u64);

impl WorkingFolder {
    /// Reads the rule files around the folder, and those that its rows name.
    pub(super) fn rule_inputs(&self, snapshot: &Snapshot) -> Option<RuleInputs> {
        let (rows, path) = (self.rows(snapshot).ok()??, self.path());
        let (table, mut named) = (&rows.shard.table, BTreeSet::new());
        for part in ["ignore", ".git", ".jj"] {
            table.for_each_path_containing(part.as_bytes(), |row| named.extend([row])).ok()?;
        }
        let (mut files, mut hasher) = (RuleFiles::around(&path), fingerprints::hasher());
        let mut repositories = BTreeSet::from_iter(repository_root(&path).map(ToOwned::to_owned));
        for &row in named.range(rows.range.clone()) {
            let path = table.path(row).ok()?;
            if makes_rules(file_name(path)) {
                let path = self.root.join(path_from(path));
                repositories.extend(path.parent().filter(|_| path.ends_with(".git")).map(ToOwned::to_owned));
                files.note(path);
            }
        }
        for root in repositories.iter().filter(|root| root.join(".git").exists()) {
            let checkout = self.checkouts.at(root);
            (&checkout.hidden, &checkout.excludes, &checkout.failure).hash(&mut hasher);
            files.note_folder(root);
        }
        files.hash(&mut hasher);
        Some(RuleInputs(hasher.finish()))
    }

    /// The folder's rows and the paths that have changed since; `None` if the rules may have changed too.
    pub(super) fn surveyed_changes<'a>(
        &self,
        snapshot: &'a Snapshot,
        rules: RuleInputs,
    ) -> Option<(Rows<'a>, Vec<Vec<u8>>)> {
        let rows = self.rows(snapshot).ok()??;
        self.judged().load().contains(&fingerprint(&rows, rules)).then_some(())?;
        let paths = survey::changes(&self.root, &rows, self.directory.root()).ok()?.changed;
        (!paths.iter().any(|path| makes_rules(file_name(path)))).then_some((rows, paths))
    }

    /// Notes that a snapshot's rows were chosen after `before` was read, if the rules are still the same.
    pub(super) fn note_judged(&self, snapshot: &Snapshot, before: RuleInputs) {
        let Ok(Some(rows)) = self.rows(snapshot) else { return };
        let (mut all, new) = (self.judged().load(), fingerprint(&rows, before));
        if !all.contains(&new) && self.rule_inputs(snapshot) == Some(before) {
            all.insert(0, new);
            self.judged().save(&all[..all.len().min(KEPT)]);
        }
    }

    fn judged(&self) -> Fingerprints {
        Fingerprints::at(self.directory.root().join(RULES))
    }
}

fn fingerprint(rows: &Rows, rules: RuleInputs) -> u64 {
    let mut hasher = fingerprints::hasher();
    (rows.shard.table_id, &rows.prefix, rules).hash(&mut hasher);
    hasher.finish()
}
