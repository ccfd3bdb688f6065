//! Writes sources' rows to their shards, publishing many small sources at once.

use std::sync::Arc;
use std::time::Instant;

use foldhash::{HashMap, HashSet};
use nearmiss_index::table::{Content, FileTable, SourceFiles};
use nearmiss_index::write::{MergePolicy, Progress, ShardEdit, Writer};
use nearmiss_index::{FileId, Shard};

use super::placement::{self, Families};
use super::{Listing, Result, files};
use crate::catalog::{Catalog, Source};

pub(super) struct Shards<'a> {
    pub writer: Writer,
    /// Published with every change.
    pub catalog: Catalog,
    progress: &'a Progress,
    families: Families,
    /// Each published source's shard and place in its table; `None` until it is needed.
    places: Option<HashMap<u64, (FileId, u32)>>,
    /// Stays open across sources of one shard.
    open: Option<OpenShard>,
    unmerged: Vec<FileId>,
}

struct OpenShard {
    edit: ShardEdit,
    /// `None` until a new shard is published.
    id: Option<FileId>,
    /// Its size, while it takes in new small sources.
    pack_bytes: Option<u64>,
    first_change: Option<Instant>,
    /// The ids of the sources whose rows are not published yet.
    changed: HashSet<u64>,
}

impl<'a> Shards<'a> {
    pub fn new(writer: Writer, progress: &'a Progress) -> Result<Self> {
        let (catalog, families) = (Catalog::of(writer.snapshot())?, Families::default());
        Ok(Self { writer, catalog, progress, families, places: None, open: None, unmerged: Vec::new() })
    }

    /// A source's published shard, and its place in the table.
    pub fn find(&mut self, source_id: u64) -> Result<Option<(&Shard, u32)>> {
        let shards = self.writer.snapshot().shards();
        if self.places.is_none() {
            let mut places = HashMap::default();
            for shard in shards {
                let sources = shard.table.sources()?.into_iter().zip(0..);
                places.extend(sources.map(|(source, place)| (source.id, (shard.id, place))));
            }
            self.places = Some(places);
        }
        let place = self.places.as_ref().and_then(|places| places.get(&source_id));
        Ok(place.and_then(|&(id, place)| Some((shards.iter().find(|shard| shard.id == id)?, place))))
    }

    /// Like [`find`](Self::find), for another thread: as last applied, and only while no text is missing.
    pub fn find_whole(&mut self, source_id: u64) -> Result<Option<(Arc<FileTable>, u32)>> {
        if self.open.as_ref().is_some_and(|open| open.changed.contains(&source_id)) {
            self.close()?;
        }
        let is_whole = self.writer.snapshot().faults().is_empty();
        Ok(self.find(source_id)?.filter(|_| is_whole).map(|(shard, place)| (shard.table.clone(), place)))
    }

    /// When the oldest change that is not published yet was made.
    pub fn first_change(&self) -> Option<Instant> {
        self.open.as_ref()?.first_change
    }

    /// Returns how many files were read. A source must be published before it is applied again.
    pub fn apply(&mut self, source: &Source, listing: &Listing) -> Result<usize> {
        let progress = self.progress;
        let open = match self.find(source.id)? {
            Some((shard, place)) if files::is_unchanged(shard, &shard.table.source(place)?, listing)? => {
                return Ok(0);
            }
            Some((&Shard { id, .. }, _)) => self.open(Some(id))?,
            None => self.open_for_new(listing)?,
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
        open.changed.insert(source.id);
        open.first_change.get_or_insert_with(Instant::now);
        Ok(read_count)
    }

    /// Renames and drops the tables' sources as the catalog says. Since this looks at every table,
    /// it also completes the work of a writer that was killed between two shards.
    pub fn follow_catalog(&mut self) -> Result<()> {
        self.close()?;
        let mut names: HashMap<u64, String> =
            self.catalog.sources.iter().map(|source| (source.id, source.name.clone())).collect();
        let mut stale = Vec::new();
        for shard in self.writer.snapshot().shards() {
            let sources = shard.table.sources()?;
            let wanted: HashMap<u64, String> =
                sources.iter().filter_map(|source| names.remove_entry(&source.id)).collect();
            if sources.iter().any(|source| wanted.get(&source.id).is_none_or(|name| name != source.name)) {
                stale.push((shard.id, wanted));
            }
        }
        for (shard, mut wanted) in stale {
            let open = self.open(Some(shard))?;
            open.edit
                .sources
                .retain_mut(|source| wanted.remove(&source.id).map(|name| source.name = name).is_some());
            open.first_change = Some(Instant::now());
        }
        self.close()
    }

    /// Publishes everything, and merges the shards that have changed.
    pub fn publish(&mut self, policy: MergePolicy) -> Result<()> {
        self.close()?;
        let catalog = self.catalog.encode();
        let is_nothing = self.writer.snapshot().generation() == 0 && self.catalog.sources.is_empty();
        if catalog != self.writer.snapshot().catalog() && !is_nothing {
            self.writer.publish_catalog(catalog)?;
        }
        for shard in std::mem::take(&mut self.unmerged) {
            self.writer.merge(shard, policy, self.progress)?;
        }
        Ok(())
    }

    /// Has the next [`publish`](Self::publish) merge every shard.
    pub fn mark_all_for_merging(&mut self) {
        self.unmerged = self.writer.snapshot().shards().iter().map(|shard| shard.id).collect();
    }

    /// Forgets damaged tables once all that they can have held is indexed again.
    pub fn forget_replaced(&mut self) -> Result<()> {
        let has_rows = |source: &&Source| source.last_success.is_some() && source.origin.as_host().is_none();
        for id in self.catalog.sources.iter().filter(has_rows).map(|source| source.id).collect::<Vec<_>>() {
            if self.find(id)?.is_none() {
                return Ok(());
            }
        }
        Ok(self.writer.forget_unreadable()?)
    }

    pub fn discard_damaged(&mut self) {
        let damaged = self.writer.snapshot().verify();
        self.writer.discard(damaged.into_iter().map(|(id, _)| id));
        self.places = None;
    }

    fn open_for_new(&mut self, listing: &Listing) -> Result<&mut OpenShard> {
        let bytes = listing.size();
        let fits = |open: &OpenShard| open.pack_bytes.is_some_and(|pack| placement::fits_pack(bytes, pack));
        // The open shard may hold this source's family, so it is published before the search.
        if !self.open.as_ref().is_some_and(fits) {
            self.close()?;
        }
        if let Some(family) = self.families.shard_of(self.writer.snapshot(), listing)? {
            return self.open(Some(family));
        }
        if self.open.is_none() {
            let open = self.open(placement::open_pack(self.writer.snapshot(), bytes)?)?;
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
    fn open(&mut self, id: Option<FileId>) -> Result<&mut OpenShard> {
        if id.is_none() || self.open.as_ref().is_none_or(|open| open.id != id) {
            self.close()?;
            self.open = Some(OpenShard {
                edit: self.writer.edit(id)?,
                id,
                pack_bytes: None,
                first_change: None,
                changed: HashSet::default(),
            });
        }
        Ok(self.open.as_mut().expect("just opened"))
    }

    /// Publishes the open shard, if it has changed.
    pub fn close(&mut self) -> Result<()> {
        if let Some(open) = self.open.take().filter(|open| open.first_change.is_some()) {
            let id = self.writer.commit(open.edit, self.catalog.encode())?;
            if !self.unmerged.contains(&id) {
                self.unmerged.push(id);
            }
            self.places = None;
        }
        Ok(())
    }
}
