//! Adding, syncing and removing sources.
//!
//! A `round` has `fetch` make each source's `listing`. `files` turns that into rows, which `shards`
//! publishes where `placement` says. Definitions follow in `symbols`.

mod clones;
mod contention;
mod discovery;
mod error;
mod fetch;
mod files;
mod listing;
mod placement;
mod refresher;
mod round;
mod shards;
mod symbols;

use std::time::Duration;

use foldhash::HashSet;
use nearmiss_index::write::{MergePolicy, Options, Progress, Writer};
use nearmiss_index::{Directory, Shard, Snapshot, table};

pub use self::error::{Error, Result};
pub use self::files::BINARY;
pub(crate) use self::listing::{Contents, Listed, Listing, Reader, Reading};
pub use self::refresher::{RefreshSettings, Refresher};
use self::round::Round;
use self::shards::Shards;
pub use self::symbols::{extract_symbols, extract_symbols_of, pending_symbols};
use crate::catalog::{Catalog, Origin, Source};

/// What a sync did to one source.
#[derive(Debug)]
pub struct Outcome {
    pub name: String,
    pub result: Result<Change>,
}

#[derive(Debug, PartialEq)]
pub enum Change {
    /// It is up to date, and so many files had to be read.
    Read(usize),
    RenamedFrom(String),
    /// Its host or the configuration file no longer lists it.
    Removed,
}

impl Outcome {
    /// For servers and workers.
    pub fn log(&self) {
        let source = &self.name;
        match &self.result {
            Ok(Change::Read(0)) => {}
            Ok(Change::Read(files)) => tracing::info!(source, files, "synced"),
            Ok(Change::RenamedFrom(from)) => tracing::info!(source, from, "renamed"),
            Ok(Change::Removed) => tracing::info!(source, "removed"),
            Err(error) => tracing::warn!(source, cause = error.to_string(), "a source cannot be synced"),
        }
    }
}

/// Updates an index's text. [`extract_symbols`] comes after it.
pub struct Syncer<'a> {
    shards: Shards<'a>,
    progress: &'a Progress,
    /// If set, a host's new and changed repositories are noted here for others to sync.
    delegated: Option<HashSet<u64>>,
}

impl<'a> Syncer<'a> {
    pub fn new(writer: Writer, progress: &'a Progress) -> Result<Self> {
        Ok(Self { shards: Shards::new(writer, progress)?, progress, delegated: None })
    }

    /// Locks the index and makes a change, again if another machine's writer gets in its way.
    /// `waits` is called once if a writer on this machine must be waited for.
    pub fn change<T>(
        directory: &Directory,
        options: &Options,
        progress: &'a Progress,
        waits: impl Fn(),
        mut change: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        contention::retrying(|has_clashed| {
            let writer = match Writer::lock(directory, options.clone(), || false)? {
                Some(writer) => writer,
                None => {
                    waits();
                    lock_unless_stopped(directory, options, progress)?
                }
            };
            let mut syncer = Self::new(writer, progress)?;
            syncer.shards.avoids_packs = has_clashed;
            change(&mut syncer)
        })
    }

    pub fn catalog(&self) -> &Catalog {
        &self.shards.catalog
    }

    /// Adds sources, or syncs them with their new options if they are there already. One that
    /// fails at its first sync is not added.
    pub fn add(&mut self, sources: Vec<(String, Origin)>) -> Result<Vec<Outcome>> {
        let mut planned = self.catalog().clone();
        let mut added: Vec<Source> = Vec::new();
        for (name, origin) in sources {
            check_name(&name)?;
            origin.check_patterns()?;
            let source = match planned.get(&name) {
                None => self.shards.catalog.new_source(name, origin),
                Some(old) if old.origin.location() == origin.location() && !old.origin.is_discovered() => {
                    old.with_origin(origin)
                }
                Some(old) => return Err(Error::name_taken(old)),
            };
            planned.put(source.clone());
            added.push(source);
        }
        // The new ids are taken now, since a clash over them later would waste the indexing.
        if self.shards.writer.directory().remote().is_some() {
            let generation = self.shards.writer.snapshot().generation();
            self.shards.publish_catalog()?;
            added.iter().try_for_each(|source| self.shards.check_definition(&source.name, generation))?;
        }
        Round::run(self, added, &Vec::new)
    }

    /// Makes these the declared sources, for the next [`sync`](Self::sync) to index. Those declared
    /// before and not now are removed; those that came by [`add`](Self::add) stay.
    pub fn declare(&mut self, sources: Vec<(String, Origin)>) -> Result<Vec<Outcome>> {
        let mut catalog = self.catalog().clone();
        let is_host = |origin: &Origin| origin.as_host().is_some();
        let kept: HashSet<_> = sources.iter().map(|(name, origin)| (name, is_host(origin))).collect();
        let is_dropped =
            |old: &&Source| old.is_declared && !kept.contains(&(&old.name, is_host(&old.origin)));
        let mut outcomes = Vec::new();
        for old in self.catalog().sources.iter().filter(is_dropped) {
            catalog.remove(old.id);
            outcomes.push(Outcome { name: old.name.clone(), result: Ok(Change::Removed) });
        }
        for (name, origin) in sources {
            check_name(&name)?;
            let source = match catalog.get(&name) {
                None => catalog.new_source(name, origin),
                Some(old) if old.is_declared || old.origin.location() == origin.location() => {
                    old.with_origin(origin)
                }
                Some(old) => return Err(Error::name_taken(old)),
            };
            catalog.put(Source { is_declared: true, ..source });
        }
        self.shards.catalog = catalog;
        self.shards.follow_catalog()?;
        if self.shards.writer.directory().remote().is_some() {
            self.shards.publish(MergePolicy::Tiered)?;
        }
        Ok(outcomes)
    }

    /// Syncs the named sources, or with no names all of them. One that fails keeps its last state
    /// and does not stop the others.
    pub fn sync(&mut self, names: &[String]) -> Result<Vec<Outcome>> {
        let sources = self.named(names)?;
        Round::run(self, sources, &Vec::new)
    }

    /// Syncs the sources that still have these ids, but of a host only the listing. Also returns
    /// the ids of its repositories that are new or changed.
    pub fn sync_alone(&mut self, ids: &[u64]) -> Result<(Vec<Outcome>, Vec<u64>)> {
        let sources =
            self.catalog().sources.iter().filter(|source| ids.contains(&source.id)).cloned().collect();
        self.delegated = Some(HashSet::default());
        let outcomes = Round::run(self, sources, &Vec::new);
        let delegated = self.delegated.take().into_iter().flatten().collect();
        Ok((outcomes?, delegated))
    }

    /// Notes a failure that the sync itself could not, for `status` to show.
    pub fn record_failure(&mut self, ids: &[u64], cause: &str) -> Result<()> {
        let failed = self.shards.catalog.sources.iter_mut().filter(|source| ids.contains(&source.id));
        failed.for_each(|source| source.last_error = Some(cause.to_owned()));
        self.publish()
    }

    /// Publishes what [`declare`](Self::declare) has changed, without a sync.
    pub fn publish(&mut self) -> Result<()> {
        self.shards.publish(MergePolicy::Tiered)
    }

    pub fn set_partition_count(&mut self, count: u32) -> Result<()> {
        self.shards.writer.set_partition_count(count)?;
        self.shards.catch_up()
    }

    /// A code host goes with all its repositories.
    pub fn remove(&mut self, name: &str) -> Result<()> {
        let source = self.catalog().require(name)?;
        if let Some(host) = self.catalog().host_of(source) {
            return Err(Error::Discovered { name: name.to_owned(), host: host.origin.location() });
        }
        let id = source.id;
        self.shards.catalog.remove(id);
        self.finish(MergePolicy::Thorough)
    }

    /// Reads the whole index and makes its damaged files again from their sound text. A sync must
    /// follow, for the rest.
    pub fn repair(&mut self) -> Result<()> {
        self.shards.repair()
    }

    /// Merges every shard's segments as far as they go, leaving no deleted text on disk.
    pub fn compact(&mut self) -> Result<()> {
        self.shards.mark_all_for_merging();
        self.finish(MergePolicy::Thorough)
    }

    /// Syncs one source from a listing that the caller has made.
    pub(crate) fn sync_listed(&mut self, name: String, origin: Origin, listing: &Listing) -> Result<()> {
        let source = match self.catalog().get(&name) {
            Some(source) => source.clone(),
            None => self.shards.catalog.new_source(name, origin),
        };
        self.shards.apply(&source, listing, self.shards.writer.snapshot().generation())?;
        self.shards.catalog.put(source);
        self.finish(MergePolicy::Tiered)
    }

    /// A host's repositories follow its listing, so they are not named beside it.
    fn named(&self, names: &[String]) -> Result<Vec<Source>> {
        let mut sources = match names {
            [] => self.catalog().sources.clone(),
            _ => names.iter().map(|name| self.catalog().require(name).cloned()).collect::<Result<_>>()?,
        };
        let ids: HashSet<u64> = sources.iter().map(|source| source.id).collect();
        sources.retain(|source| source.origin.membership().is_none_or(|member| !ids.contains(&member.host)));
        Ok(sources)
    }

    fn finish(&mut self, policy: MergePolicy) -> Result<()> {
        self.shards.follow_catalog()?;
        self.shards.publish(policy)?;
        self.shards.forget_replaced()?;
        clones::sweep(self.shards.writer.directory().root(), self.catalog());
        self.progress.begin("", 0);
        Ok(())
    }
}

/// Waits for the index's lock, but only while `progress` is not cancelled.
fn lock_unless_stopped(directory: &Directory, options: &Options, progress: &Progress) -> Result<Writer> {
    loop {
        match Writer::lock(directory, options.clone(), || false)? {
            Some(writer) => return Ok(writer),
            None if progress.is_cancelled() => return Err(Error::Stopped),
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    }
}

/// Whether the index already holds what `listing` shows of a source.
pub(crate) fn is_current(snapshot: &Snapshot, source_id: u64, listing: &Listing) -> Result<bool> {
    places(snapshot)?
        .get(&source_id)
        .map_or(Ok(false), |(shard, source)| files::is_unchanged(shard, source, listing))
}

/// Each source's shard and rows, by its id.
pub fn places(snapshot: &Snapshot) -> Result<foldhash::HashMap<u64, (&Shard, table::Source<'_>)>> {
    let mut places = foldhash::HashMap::default();
    for shard in snapshot.shards() {
        places.extend(shard.table.sources()?.into_iter().map(|source| (source.id, (shard, source))));
    }
    Ok(places)
}

/// A name is printed before paths and put in addresses, so it must read as a relative path.
fn check_name(name: &str) -> Result<()> {
    let is_bad = name.len() > 255
        || name.contains(char::is_control)
        || name.split('/').any(|part| matches!(part, "" | "." | ".."));
    if is_bad { Err(Error::BadName(name.to_owned())) } else { Ok(()) }
}
