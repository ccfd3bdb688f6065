//! Folders of files, and an index of them.

use std::fs;
use std::path::PathBuf;

use nearmiss_api::{Hit, Results};
use nearmiss_engine::{Coordinator, Page};
use nearmiss_index::sidecar::Pass;
use nearmiss_index::write::{Options, Progress, Writer};
use nearmiss_index::{Directory, Snapshot};
use nearmiss_search::Access;
use nearmiss_sources::catalog::Origin;
use nearmiss_sources::folder::Folder;
use nearmiss_sources::sync::{Syncer, build_sidecars};
use tempfile::TempDir;

pub struct Fixture {
    root: TempDir,
    options: Options,
}

impl Fixture {
    pub fn new(options: Options) -> Self {
        let root = TempDir::new().unwrap();
        fs::create_dir(root.path().join("sources")).unwrap();
        Self { root, options }
    }

    /// Indexes text in which each line `=== repo/path` begins a file.
    pub fn index(files: &str) -> Snapshot {
        let fixture = Self::new(Options::default());
        for file in format!("\n{files}").split("\n=== ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap();
            fixture.write(path, format!("{text}\n"));
        }
        fixture.sync(false)
    }

    /// Where `repo/path` lies on disk.
    pub fn path_of(&self, path: &str) -> PathBuf {
        self.root.path().join("sources").join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path_of(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn delete(&self, path: &str) {
        fs::remove_file(self.path_of(path)).unwrap();
    }

    pub fn directory(&self) -> Directory {
        Directory::new(self.root.path().join("index"))
    }

    pub fn writer(&self) -> Writer {
        Writer::lock(&self.directory(), self.options.clone(), || true).unwrap().unwrap()
    }

    pub fn sync(&self, compacts: bool) -> Snapshot {
        self.sync_text(compacts);
        build_sidecars(&self.directory(), Pass::Quick, &self.options, &Progress::default()).unwrap();
        Snapshot::open(&self.directory()).unwrap()
    }

    /// Each folder that has been written to is a source.
    pub fn sync_text(&self, compacts: bool) -> Snapshot {
        let sources = fs::read_dir(self.root.path().join("sources")).unwrap().map(|entry| {
            let path = entry.unwrap().path();
            let name = path.file_name().unwrap().to_str().unwrap().to_owned();
            (name, Origin::Folder(Folder { path, no_ignore: true, hidden: true }))
        });
        let progress = Progress::default();
        let mut syncer = Syncer::new(self.writer(), &progress).unwrap();
        assert!(syncer.add(sources.collect()).unwrap().iter().all(|outcome| outcome.result.is_ok()));
        if compacts {
            syncer.compact().unwrap();
        }
        Snapshot::open(&self.directory()).unwrap()
    }
}

pub fn search(snapshot: &Snapshot, query: &str, limit: usize) -> Results {
    try_search(snapshot, query, limit).unwrap()
}

pub fn try_search(snapshot: &Snapshot, query: &str, limit: usize) -> nearmiss_search::Result<Results> {
    Coordinator::new(snapshot, Access::default(), None).search(query, Page { offset: 0, limit }, false)
}

pub fn path_of(hit: &Hit) -> String {
    format!("{}/{}", hit.repo, hit.path)
}

/// The marked text of a hit, fragment by fragment.
pub fn marked(hit: &Hit) -> Vec<&str> {
    let marks = hit.fragments.iter().flat_map(|fragment| {
        fragment.matches.iter().map(|found| {
            &fragment.text.split('\n').nth((found.line - fragment.start_line) as usize).unwrap()
                [found.start..found.end]
        })
    });
    marks.collect()
}

pub fn pick<'a>(random: &mut fastrand::Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// Every file that matches.
pub fn grep(snapshot: &Snapshot, grep: &nearmiss_search::grep::Grep) -> Vec<nearmiss_api::GrepFile> {
    let (coordinator, mut files) =
        (nearmiss_engine::Coordinator::new(snapshot, Default::default(), None), Vec::new());
    let emit = |batch| {
        files.extend(batch);
        std::ops::ControlFlow::Continue(())
    };
    grep_files(&coordinator, grep, usize::MAX, emit).unwrap();
    files
}

/// A grep of whole files.
pub fn grep_files(
    coordinator: &Coordinator,
    grep: &nearmiss_search::grep::Grep,
    limit: usize,
    emit: impl FnMut(Vec<nearmiss_api::GrepFile>) -> std::ops::ControlFlow<()>,
) -> nearmiss_search::Result<nearmiss_api::GrepSummary> {
    nearmiss_engine::whole_files(|emit| coordinator.grep(grep, limit, |file, _| file, emit), emit)
}
