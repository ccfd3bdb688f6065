//! The files that decide what is ignored, and whether they have changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::rules::REPOSITORY_MARKERS;
use crate::git::common_dir;

const IGNORE_FILES: [&str; 3] = [".gitignore", ".ignore", ".rgignore"];

/// Whether an entry of this name changes the rules for its folder.
pub(crate) fn makes_rules(name: &[u8]) -> bool {
    IGNORE_FILES.iter().chain(&REPOSITORY_MARKERS).any(|known| known.as_bytes() == name)
}

/// Each rule file's content from before the rules were read from it. The files are few and small.
#[derive(Default, Hash)]
pub(crate) struct RuleFiles {
    contents: BTreeMap<PathBuf, Content>,
    global: Option<PathBuf>,
}

type Content = Result<Vec<u8>, std::io::ErrorKind>;

impl RuleFiles {
    /// The rule files above `root`, and the user's global one.
    pub fn around(root: &Path) -> Self {
        let mut files = Self { global: ignore::gitignore::gitconfig_excludes_path(), ..Self::default() };
        files.global.clone().into_iter().for_each(|path| files.note(path));
        for folder in root.ancestors().skip(1) {
            IGNORE_FILES.iter().chain(&REPOSITORY_MARKERS).for_each(|name| files.note(folder.join(name)));
            files.note_excludes(folder);
        }
        files
    }

    /// Records the rule files that a watched folder keeps elsewhere: through links, or in its git folder.
    pub fn note_folder(&mut self, folder: &Path) {
        let paths = IGNORE_FILES.iter().map(|name| folder.join(name));
        paths.filter(|path| path.is_symlink()).for_each(|path| self.note(path));
        self.note_excludes(folder);
    }

    pub fn have_changed(&self) -> bool {
        self.global != ignore::gitignore::gitconfig_excludes_path()
            || self.contents.iter().any(|(path, content)| read(path) != *content)
    }

    fn note_excludes(&mut self, folder: &Path) {
        if folder.join(".git").exists() {
            self.note(common_dir(folder).join("info/exclude"));
        }
    }

    /// Records one more file.
    pub fn note(&mut self, path: PathBuf) {
        self.contents.entry(path).or_insert_with_key(|path| read(path));
    }
}

fn read(path: &Path) -> Content {
    fs::read(path).map_err(|cause| cause.kind())
}
