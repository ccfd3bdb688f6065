//! A working folder, of which no answer misses an earlier write.

use std::sync::{Arc, Mutex, RwLock};
use std::thread::{self, JoinHandle};

use nearmiss_index::Snapshot;
use nearmiss_index::write::Progress;
use nearmiss_search::ranked::Folder;
use nearmiss_sources::folder::table_path;
use nearmiss_sources::sync::Result;
use nearmiss_sources::watch::{Notice, Target, Watcher};
use nearmiss_sources::working::WorkingFolder;

use super::FirstBuild;

/// An index up to this size is verified before the first answer, which takes a fraction of a second.
/// In a larger one, the request that meets damage gets a partial answer, and the next one mends it.
const VERIFIED_SIZE: u64 = 64 << 20;

pub struct Working {
    working: WorkingFolder,
    name: String,
    prefix: Vec<u8>,
    /// Kept, since a snapshot that has been searched has its pages mapped and checked.
    refreshed: Mutex<Option<Arc<Snapshot>>>,
    /// Written while the index is deleted, and read while it is brought up to date.
    intact: RwLock<()>,
    pub progress: Arc<Progress>,
    /// Builds the first index, and then starts the watcher, which saves each request a walk.
    builder: Option<JoinHandle<Option<Watcher>>>,
}

impl Working {
    pub(super) fn start(working: WorkingFolder, first_build: Arc<FirstBuild>) -> Self {
        let progress = Arc::new(Progress::default());
        let (folder, shown) = (working.clone(), Arc::clone(&progress));
        let builder = thread::spawn(move || {
            if folder.open().is_some_and(|old| old.size() <= VERIFIED_SIZE && !old.verify().is_empty()) {
                folder.discard();
            }
            if let Err(error) = folder.refresh(&shown)
                && !shown.is_cancelled()
            {
                tracing::error!(cause = error.to_string(), "the folder cannot be indexed");
            }
            shown.begin("", 0);
            first_build.end();
            (!shown.is_cancelled()).then(|| {
                Watcher::start(Target::Working(folder), None, |notice| match notice {
                    Notice::Ready | Notice::StandingBy => tracing::info!("{notice}"),
                    Notice::Walking { .. } | Notice::Failed(_) => {
                        tracing::warn!(cause = notice.to_string(), "the watcher has trouble");
                    }
                })
            })
        });
        let path = working.root.join(&working.scope);
        Self {
            name: path.file_name().map_or("root".into(), |name| name.to_string_lossy().into_owned()),
            prefix: table_path(&working.scope.join("")).to_vec(),
            working,
            refreshed: Mutex::default(),
            intact: RwLock::default(),
            progress,
            builder: Some(builder),
        }
    }

    pub fn folder(&self) -> Folder<'_> {
        Folder { name: &self.name, prefix: &self.prefix }
    }

    pub fn refresh(&self) -> Result<Arc<Snapshot>> {
        self.discard_if_damaged();
        let _intact = self.intact.read().expect("no writer panics");
        if let Some(last) = self.last_opened().filter(|last| self.working.is_known_to_hold(last)) {
            return Ok(last);
        }
        let refreshed = self.working.refresh(&self.progress);
        self.progress.begin("", 0);
        let snapshot = Arc::new(refreshed?.snapshot);
        *self.refreshed.lock().expect("no holder panics") = Some(Arc::clone(&snapshot));
        Ok(snapshot)
    }

    /// The index is only a cache, so damage is mended by making it again.
    fn discard_if_damaged(&self) {
        if self.last_opened().is_some_and(|last| last.has_shown_damage() || last.confirm().is_err()) {
            let _deleting = self.intact.write().expect("no writer panics");
            // Another request may have come first.
            if self
                .refreshed
                .lock()
                .expect("no holder panics")
                .take_if(|last| last.has_shown_damage())
                .is_some()
            {
                tracing::warn!("the folder's index is damaged, and is built again");
                self.working.discard();
            }
        }
    }

    pub fn published(&self) -> Option<Arc<Snapshot>> {
        self.working.open().map(Arc::new)
    }

    pub fn last_opened(&self) -> Option<Arc<Snapshot>> {
        self.refreshed.lock().expect("no holder panics").clone()
    }
}

impl Drop for Working {
    fn drop(&mut self) {
        self.progress.cancel();
        // A panic there has been printed already.
        let _ = self.builder.take().map(JoinHandle::join);
    }
}
