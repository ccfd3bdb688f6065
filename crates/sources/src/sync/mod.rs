//! Adding, syncing and removing sources.

mod error;
mod files;
mod listing;
mod placement;
mod symbols;

use std::path::Path;

use nearmiss_index::table::{self, Content, SourceFiles};
use nearmiss_index::write::{MergePolicy, Progress, ShardEdit, Writer};
use nearmiss_index::{FileId, Shard, Snapshot};

pub use self::error::{Error, Result};
pub use self::files::BINARY;
pub(crate) use self::listing::{Contents, Listed, Listing, Reader, Reading};
use self::placement::Families;
pub use self::symbols::{extract_symbols, pending_symbols};
use crate::catalog::{self, Catalog, Origin, Source};

/// How one source's sync went.
#[derive(Debug)]
pub struct Outcome {
    pub name: String,
    /// How many files had to be read.
    pub result: Result<usize>,
}

/// Updates an index's text. [`extract_symbols`] comes after it.
pub struct Syncer<'a> {
    writer: Writer,
    progress: &'a Progress,
    catalog: Catalog,
    families: Families,
    /// Stays open across sources of one shard, so that many small ones are published at once.
    open: Option<OpenShard>,
    changed_shards: Vec<FileId>,
}

struct OpenShard {
    edit: ShardEdit,
    /// `None` until a new shard is published.
    id: Option<FileId>,
    /// Its size, while it takes in new small sources.
    pack_bytes: Option<u64>,
    has_changed: bool,
}

impl<'a> Syncer<'a> {
    pub fn new(writer: Writer, progress: &'a Progress) -> Result<Self> {
        let catalog = Catalog::of(writer.snapshot())?;
        Ok(Self {
            writer,
            progress,
            catalog,
            families: Families::default(),
            open: None,
            changed_shards: Vec::new(),
        })
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Adds sources, or syncs them with their new options if they are there already. One that
    /// fails at its first sync is not added.
    pub fn add(&mut self, sources: Vec<(String, Origin)>) -> Result<Vec<Outcome>> {
        let mut planned = self.catalog.clone();
        let mut added: Vec<Source> = Vec::new();
        for (name, origin) in sources {
            check_name(&name)?;
            let source = match planned.get(&name) {
                None => self.catalog.new_source(name, origin),
                Some(old) if old.origin.location() == origin.location() => Source { origin, ..old.clone() },
                Some(old) => return Err(Error::NameTaken { name, location: old.origin.location() }),
            };
            planned.put(source.clone());
            added.push(source);
        }
        self.sync_each(added)
    }

    /// Syncs the named sources, or with no names all of them. One that fails keeps its last state
    /// and does not stop the others.
    pub fn sync(&mut self, names: &[String]) -> Result<Vec<Outcome>> {
        let mut sources = match names {
            [] => self.catalog.sources.clone(),
            _ => names.iter().map(|name| self.catalog.require(name).cloned()).collect::<Result<_>>()?,
        };
        let places = places(self.writer.snapshot())?;
        sources.sort_by_key(|source| places.get(&source.id).map(|(shard, _)| shard.id.to_string()));
        self.sync_each(sources)
    }

    pub fn remove(&mut self, name: &str) -> Result<()> {
        let id = self.catalog.require(name)?.id;
        self.catalog.sources.retain(|source| source.id != id);
        let shard = places(self.writer.snapshot())?.get(&id).map(|(shard, _)| shard.id);
        if shard.is_some() {
            let open = self.open_shard(shard)?;
            open.edit.sources.retain(|source| source.id != id);
            open.has_changed = true;
        }
        self.finish(MergePolicy::Thorough)
    }

    /// Reads the whole index and deletes its damaged files; a sync then makes them again.
    pub fn discard_damaged(&mut self) {
        let damaged = self.writer.snapshot().verify();
        self.writer.discard(damaged.into_iter().map(|(id, _)| id));
    }

    /// Merges every shard's segments as far as they go, leaving no deleted text on disk.
    pub fn compact(&mut self) -> Result<()> {
        self.changed_shards = self.writer.snapshot().shards().iter().map(|shard| shard.id).collect();
        self.finish(MergePolicy::Thorough)
    }

    /// Syncs one source from a listing that the caller has made.
    pub(crate) fn sync_listed(&mut self, name: String, origin: Origin, listing: &Listing) -> Result<()> {
        let source = match self.catalog.get(&name) {
            Some(source) => source.clone(),
            None => self.catalog.new_source(name, origin),
        };
        self.apply(&source, listing)?;
        self.catalog.put(source);
        self.finish(MergePolicy::Tiered)
    }

    fn sync_each(&mut self, sources: Vec<Source>) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        for mut source in sources {
            self.progress.begin(format!("listing {}", source.name), 0);
            let result = self.list(&source).and_then(|listing| self.apply(&source, &listing));
            match &result {
                Err(Error::Index(_)) => return result.map(|_| outcomes),
                Err(error) => source.last_error = Some(error.to_string()),
                Ok(_) => (source.last_success, source.last_error) = (Some(catalog::now()), None),
            }
            let name = source.name.clone();
            if source.last_success.is_some() {
                self.catalog.put(source);
            }
            outcomes.push(Outcome { name, result });
        }
        self.finish(MergePolicy::Tiered)?;
        Ok(outcomes)
    }

    fn list(&self, source: &Source) -> Result<Listing> {
        match &source.origin {
            Origin::Folder(folder) => folder.list(Path::new(""), self.writer.directory().root()),
        }
    }

    /// Returns how many files were read.
    fn apply(&mut self, source: &Source, listing: &Listing) -> Result<usize> {
        if is_current(self.writer.snapshot(), source.id, listing)? {
            return Ok(0);
        }
        let progress = self.progress;
        let open = match find(self.writer.snapshot(), source.id)?.map(|(shard, _)| shard.id) {
            Some(shard) => self.open_shard(Some(shard))?,
            None => self.open_shard_for_new(listing)?,
        };
        let sources = &mut open.edit.sources;
        let place = sources.iter().position(|other| other.id == source.id);
        let old = place.map_or(&[][..], |place| &sources[place].files);
        let (files, read_count) = files::update(&source.name, old, listing, &open.edit.ingest, progress)?;
        let new =
            SourceFiles { id: source.id, name: source.name.clone(), details: listing.details.clone(), files };
        match place {
            Some(place) if sources[place] == new => return Ok(read_count),
            Some(place) => sources[place] = new,
            None => sources.push(new),
        }
        open.has_changed = true;
        Ok(read_count)
    }

    fn open_shard_for_new(&mut self, listing: &Listing) -> Result<&mut OpenShard> {
        let bytes = listing.size();
        let fits = |open: &OpenShard| open.pack_bytes.is_some_and(|pack| placement::fits_pack(bytes, pack));
        // The open shard may hold this source's family, so it is published before the search.
        if !self.open.as_ref().is_some_and(fits) {
            self.close_shard()?;
        }
        if let Some(family) = self.families.shard_of(self.writer.snapshot(), listing)? {
            return self.open_shard(Some(family));
        }
        if self.open.is_none() {
            let open = self.open_shard(placement::open_pack(self.writer.snapshot(), bytes)?)?;
            let files = open.edit.sources.iter().flat_map(|source| &source.files);
            let lengths = files
                .map(|file| if let Content::Text(text) = &file.content { u64::from(text.length) } else { 0 });
            open.pack_bytes = placement::fits_pack(bytes, 0).then(|| lengths.sum());
        }
        let open = self.open.as_mut().expect("just opened");
        open.pack_bytes = open.pack_bytes.map(|pack| pack + bytes);
        Ok(open)
    }

    /// Opens a published shard, or with `None` a new one.
    fn open_shard(&mut self, id: Option<FileId>) -> Result<&mut OpenShard> {
        if id.is_none() || self.open.as_ref().is_none_or(|open| open.id != id) {
            self.close_shard()?;
            self.open =
                Some(OpenShard { edit: self.writer.edit(id)?, id, pack_bytes: None, has_changed: false });
        }
        Ok(self.open.as_mut().expect("just opened"))
    }

    fn close_shard(&mut self) -> Result<()> {
        if let Some(open) = self.open.take().filter(|open| open.has_changed) {
            self.changed_shards.push(self.writer.commit(open.edit, self.catalog.encode())?);
        }
        Ok(())
    }

    fn finish(&mut self, policy: MergePolicy) -> Result<()> {
        self.close_shard()?;
        if self.catalog != Catalog::of(self.writer.snapshot())? {
            self.writer.publish_catalog(self.catalog.encode())?;
        }
        let places = places(self.writer.snapshot())?;
        if self.catalog.sources.iter().all(|source| places.contains_key(&source.id)) {
            self.writer.forget_unreadable()?;
        }
        for shard in std::mem::take(&mut self.changed_shards) {
            self.writer.merge(shard, policy, self.progress)?;
        }
        self.progress.begin("", 0);
        Ok(())
    }
}

/// Whether the index already holds what `listing` shows of a source.
pub(crate) fn is_current(snapshot: &Snapshot, source_id: u64, listing: &Listing) -> Result<bool> {
    find(snapshot, source_id)?
        .map_or(Ok(false), |(shard, source)| files::is_unchanged(shard, &source, listing))
}

/// Each source's shard and rows, by its id.
pub fn places(snapshot: &Snapshot) -> Result<foldhash::HashMap<u64, (&Shard, table::Source<'_>)>> {
    let mut places = foldhash::HashMap::default();
    for shard in snapshot.shards() {
        places.extend(shard.table.sources()?.into_iter().map(|source| (source.id, (shard, source))));
    }
    Ok(places)
}

fn find(snapshot: &Snapshot, source_id: u64) -> Result<Option<(&Shard, table::Source<'_>)>> {
    Ok(places(snapshot)?.remove(&source_id))
}

/// A name is printed before paths and put in addresses, so it must read as a relative path.
fn check_name(name: &str) -> Result<()> {
    let is_bad = name.len() > 255
        || name.contains(char::is_control)
        || name.split('/').any(|part| matches!(part, "" | "." | ".."));
    if is_bad { Err(Error::BadName(name.to_owned())) } else { Ok(()) }
}
