//! Making damaged files again from what is still sound in them.

use std::sync::Mutex;

use foldhash::{HashMap, HashSet};
use nearmiss_lang::Language;

use super::writer::Writer;
use crate::segment::{BlobHash, hash_of};
use crate::table::{Content, TextFile};
use crate::{Error, FileId, Result};

impl Writer {
    /// Reads the whole index and replaces its damaged files. Text that cannot be saved counts as lost,
    /// which marks answers as partial until a sync has read it from its source.
    pub fn repair(&mut self) -> Result<()> {
        self.load_afresh()?;
        if self.directory.verify_manifest().is_err() {
            self.publish(self.manifest())?;
        }
        let damaged: Vec<FileId> = self.snapshot.verify().into_iter().map(|(id, _)| id).collect();
        let shards = &self.snapshot.manifest.layout.shards;
        let harmed = shards.iter().filter(|shard| shard.files().any(|(_, id)| damaged.contains(&id)));
        for shard in harmed.map(|shard| shard.id).collect::<Vec<_>>() {
            match self.salvage(shard, &damaged) {
                // The shard's table is damaged, so only the sources know what its files were.
                Err(Error::Damaged { .. }) => {}
                salvaged => salvaged?,
            }
        }
        self.discard(damaged)
    }

    /// Indexes the sound text of the shard's damaged segments again, and writes its table anew.
    fn salvage(&mut self, shard: FileId, damaged: &[FileId]) -> Result<()> {
        let mut edit = self.edit_without(Some(shard), damaged)?;
        let mut texts: Vec<&mut Content> = edit
            .sources
            .iter_mut()
            .flat_map(|source| &mut source.files)
            .map(|file| &mut file.content)
            .collect();
        let mut live = HashMap::<BlobHash, HashSet<Language>>::default();
        for text in texts.iter().filter_map(|content| text_in(content)) {
            live.entry(text.hash).or_default().insert(text.language);
        }
        let shards = self.snapshot.all_shards().filter(|other| other.id == shard);
        let parts = shards.flat_map(|shard| &shard.parts).filter(|part| damaged.contains(&part.id()));
        let lost = Mutex::new(HashSet::default());
        edit.ingest.run(
            parts.flat_map(|part| (0..part.segment.blob_count()).map(move |blob| (part, blob))).collect(),
            || Ok::<_, Error>(()),
            |(), feeder, (part, blob)| {
                let Some(hash) = part.segment.blob_hash(blob).ok().filter(|hash| live.contains_key(*hash))
                else {
                    return Ok(());
                };
                match part.segment.raw(blob).ok().filter(|raw| hash_of(raw) == *hash) {
                    Some(raw) => {
                        live[hash].iter().try_for_each(|&language| feeder.add(&raw, language).map(drop))?
                    }
                    None => _ = lost.lock().expect("no holder panics").insert(*hash),
                }
                Ok(())
            },
        )?;
        let lost = lost.into_inner().expect("no holder panics");
        texts.retain(|content| text_in(content).is_some_and(|text| lost.contains(&text.hash)));
        texts.into_iter().for_each(|content| *content = Content::Lost);

        let mut manifest = self.stage(edit)?;
        let shards = manifest.layout.shards.iter_mut().filter(|other| other.id == shard);
        for segment in shards.flat_map(|shard| &mut shard.segments) {
            segment.sidecars.retain(|_, id| !damaged.contains(&id));
        }
        self.publish(manifest)
    }
}

fn text_in(content: &Content) -> Option<&TextFile> {
    if let Content::Text(text) = content { Some(text) } else { None }
}
