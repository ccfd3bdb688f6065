use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ignore::{DirEntry, WalkBuilder, WalkState};

use super::{Folder, stamp, table_path};
use crate::sync::{Error, Listed, Listing, Result};

#[derive(Default)]
struct Found {
    files: Vec<Listed>,
    folders: Vec<PathBuf>,
}

impl Folder {
    /// Lists what lies under `scope`, a relative path that is empty for the whole folder. The
    /// index's own folder is passed over, should it lie inside.
    pub(crate) fn list(&self, scope: &Path, index: &Path) -> Result<Listing> {
        let start = self.path.join(scope);
        fs::read_dir(&start).map_err(|cause| Error::Folder { path: start.clone(), cause })?;
        let index = index.canonicalize().unwrap_or_default();
        let mut walk = WalkBuilder::new(&start);
        walk.standard_filters(!self.no_ignore).hidden(!self.hidden).current_dir(&start);
        if !self.no_ignore {
            walk.add_custom_ignore_filename(".rgignore");
        }

        let found = Mutex::new(Found::default());
        walk.build_parallel().run(|| {
            Box::new(|entry| {
                let file = match entry {
                    Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {
                        if entry.path() != index {
                            found.lock().expect("no holder panics").folders.push(entry.into_path());
                            return WalkState::Continue;
                        }
                        Some(self.left_out(entry.path(), "the index itself"))
                    }
                    Ok(entry) => self.describe(&entry),
                    Err(error) => self.describe_failure(&error),
                };
                found.lock().expect("no holder panics").files.extend(file);
                WalkState::Skip
            })
        });

        let Found { mut files, folders } = found.into_inner().expect("no holder panics");
        if !(self.no_ignore && self.hidden) {
            files.extend(self.passed_over(&files, &folders));
        }
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let scope =
            if scope.as_os_str().is_empty() { Vec::new() } else { [&table_path(scope)[..], b"/"].concat() };
        Ok(Listing { files, scope, details: Default::default(), contents: Box::new(self.clone()) })
    }

    fn describe(&self, entry: &DirEntry) -> Option<Listed> {
        let kind = entry.file_type()?;
        if !kind.is_file() {
            return Some(self.left_out(
                entry.path(),
                if kind.is_symlink() { "a symbolic link" } else { "not a regular file" },
            ));
        }
        match entry.metadata() {
            Ok(metadata) => {
                Some(Listed::file(self.relative(entry.path()), stamp::of(&metadata), metadata.len()))
            }
            Err(error) => self.describe_failure(&error),
        }
    }

    /// Nothing for a file that has just been deleted, or a bad line in an ignore file.
    fn describe_failure(&self, error: &ignore::Error) -> Option<Listed> {
        let cause = error.io_error().filter(|cause| cause.kind() != std::io::ErrorKind::NotFound)?;
        let path = path_in(error).filter(|path| path.starts_with(&self.path))?;
        Some(self.left_out(path, &format!("unreadable: {}", cause.kind())))
    }

    /// The walk does not report what its filters drop, so compare it with each folder's entries.
    fn passed_over(&self, files: &[Listed], folders: &[PathBuf]) -> Vec<Listed> {
        use rayon::prelude::*;

        let folder_paths: Vec<Vec<u8>> = folders.iter().map(|folder| self.relative(folder)).collect();
        let seen: HashSet<&[u8], foldhash::fast::RandomState> =
            files.iter().map(|file| &file.path).chain(&folder_paths).map(Vec::as_slice).collect();
        let entries =
            folders.par_iter().flat_map_iter(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
        let unseen =
            entries.map(|entry| entry.path()).filter(|path| !seen.contains(self.relative(path).as_slice()));
        let is_hidden =
            |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        unseen
            .map(|path| {
                self.left_out(&path, if !self.hidden && is_hidden(&path) { "hidden" } else { "ignored" })
            })
            .collect()
    }

    fn left_out(&self, path: &Path, reason: &str) -> Listed {
        Listed::left_out(self.relative(path), reason)
    }

    fn relative(&self, path: &Path) -> Vec<u8> {
        let mut relative = table_path(path);
        let root = self.path.as_os_str().len();
        relative.drain(..relative.len().min(root + usize::from(relative.get(root) == Some(&b'/'))));
        relative
    }
}

fn path_in(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => path_in(err),
        _ => None,
    }
}
