//! What a server knows of a cluster's index: the catalog, and which partition holds each source.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Instant;

use async_nats::Subject;
use nearmiss_index::{Directory, Follower, Partitioning, Snapshot};
use nearmiss_sources::catalog::Catalog;

use super::switchboard::Switchboard;
use super::{HANDOVER, subject_of};
use crate::connection::Connection;

pub struct Front {
    newest: Arc<Mutex<Option<Arc<Outline>>>>,
    _follower: Follower,
}

/// One published state, without its shards.
pub struct Outline {
    pub snapshot: Arc<Snapshot>,
    pub(super) switchboard: Arc<Switchboard>,
    pub(super) layout: Arc<Layout>,
    /// The one before shards last moved, and when that was.
    former: Option<(Arc<Layout>, Instant)>,
    /// Whether every source has had a sync, now or at any time since this server started; `None` until there are sources.
    is_built: Option<bool>,
}

pub(super) struct Layout {
    partitioning: Partitioning,
    /// Each partition's; none for an empty one, which need not be asked.
    pub subjects: Vec<Option<Subject>>,
    /// The partition of each source that has files.
    pub homes: BTreeMap<String, usize>,
}

impl Front {
    /// Returns once the index has been looked at, even if there is none yet.
    pub fn start(connection: Connection, directory: Directory) -> Self {
        let (switchboard, newest) = (Switchboard::start(connection), Arc::new(Mutex::new(None)));
        let (shared, (looked, first_look)) = (Arc::clone(&newest), mpsc::channel());
        let follower = Follower::start(directory, Snapshot::open_outline, move |opened| {
            let before: Option<Arc<Outline>> = shared.lock().expect("no holder panics").clone();
            match opened
                .map_err(Into::into)
                .and_then(|opened| Outline::new(opened, &switchboard, before.as_deref()))
            {
                Ok(outline) => *shared.lock().expect("no holder panics") = Some(Arc::new(outline)),
                Err(error) => tracing::warn!(cause = error.to_string(), "the index cannot be followed"),
            }
            let _ = looked.send(());
        });
        let _ = first_look.recv();
        Self { newest, _follower: follower }
    }

    /// `None` until there is an index.
    pub fn outline(&self) -> Option<Arc<Outline>> {
        self.newest.lock().expect("no holder panics").clone()
    }
}

impl Outline {
    fn new(
        snapshot: Snapshot,
        switchboard: &Arc<Switchboard>,
        before: Option<&Self>,
    ) -> nearmiss_sources::sync::Result<Self> {
        let partitioning = snapshot.partitioning();
        let sources = Catalog::of(&snapshot)?.sources;
        let is_built = sources.iter().map(|it| it.last_success.is_some() || it.last_error.is_some()).min();
        let is_built = is_built.max(before.and_then(|before| before.is_built));
        let names: HashMap<u64, String> = sources.into_iter().map(|it| (it.id, it.name)).collect();
        let mut layout = Layout {
            partitioning,
            subjects: vec![None; partitioning.count as usize],
            homes: BTreeMap::new(),
        };
        for shard in snapshot.summaries() {
            let Some(subject) = layout.subjects.get_mut(shard.partition as usize) else { continue };
            subject.get_or_insert_with(|| {
                subject_of(&switchboard.connection, partitioning, shard.partition).into()
            });
            let members = shard.members.iter().filter_map(|member| names.get(&member.id));
            layout.homes.extend(members.map(|name| (name.clone(), shard.partition as usize)));
        }
        let former = before.and_then(|before| match before.layout.partitioning == partitioning {
            true => before.former.clone(),
            false => Some((Arc::clone(&before.layout), Instant::now())),
        });
        Ok(Self {
            snapshot: snapshot.into(),
            switchboard: Arc::clone(switchboard),
            layout: layout.into(),
            former,
            is_built,
        })
    }

    pub fn is_first_build(&self) -> bool {
        self.is_built == Some(false)
    }

    /// The layout that workers may still be on.
    pub(super) fn former(&self) -> Option<&Layout> {
        self.former.as_ref().filter(|(_, since)| since.elapsed() < HANDOVER).map(|(layout, _)| &**layout)
    }
}
