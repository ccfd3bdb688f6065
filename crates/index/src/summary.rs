//! What a manifest says of a shard, for callers that have not opened or downloaded it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::FileId;
use crate::manifest::ShardEntry;
use crate::table::{Content, SourceFiles};

/// A shard's size, partition and sources.
#[derive(Clone, Debug)]
pub struct ShardSummary {
    pub id: FileId,
    pub partition: u32,
    /// Bytes on disk.
    pub size: u64,
    pub segment_count: usize,
    /// No extractor has work left in the shard. Only a remote index keeps track of this.
    pub is_parsed: bool,
    /// For a history shard, the shard with its sources' files.
    pub history_of: Option<FileId>,
    pub members: Vec<Member>,
}

/// A source in a shard.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    pub id: u64,
    #[serde(rename = "text")]
    pub text_bytes: u64,
    /// A checksum of the source's name, by which to notice a rename.
    name: u32,
    pub marks: MinHash,
}

/// The smallest hashes of a source's paths and sizes. Forks very likely have one in common.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct MinHash([u32; 4]);

impl ShardSummary {
    pub(crate) fn of(shard: &ShardEntry) -> Self {
        Self {
            id: shard.id,
            partition: shard.partition,
            size: shard.size,
            segment_count: shard.segments.len(),
            is_parsed: shard.is_parsed,
            history_of: shard.history_of,
            members: serde_json::from_str(&shard.members).unwrap_or_default(),
        }
    }
}

impl Member {
    /// Whether the source has this name, judging by its checksum.
    pub fn is_named(&self, name: &str) -> bool {
        self.name == crc32fast::hash(name.as_bytes())
    }

    /// The line that a manifest has for a shard of these sources.
    pub(crate) fn encode(sources: &[SourceFiles]) -> Arc<str> {
        let members = sources.iter().map(|source| {
            let texts = source.files.iter().filter_map(|file| match &file.content {
                Content::Text(text) => Some((&file.path[..], u64::from(text.length))),
                _ => None,
            });
            Self {
                id: source.id,
                text_bytes: texts.clone().map(|(_, size)| size).sum(),
                name: crc32fast::hash(source.name.as_bytes()),
                marks: MinHash::of(texts),
            }
        });
        serde_json::to_string(&members.collect::<Vec<_>>()).expect("members are plain data").into()
    }
}

impl MinHash {
    /// Takes each file's path and size.
    pub fn of<'a>(files: impl Iterator<Item = (&'a [u8], u64)>) -> Self {
        let mut marks = [u32::MAX; 4];
        for (path, size) in files {
            let mixed = (u64::from(crc32fast::hash(path)) ^ size << 20).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let mark = (mixed >> 32) as u32;
            if mark < marks[3] && !marks.contains(&mark) {
                marks[3] = mark;
                marks.sort_unstable();
            }
        }
        Self(marks)
    }

    /// How many hashes the two have in common.
    pub fn shared_with(&self, other: &Self) -> usize {
        self.0.iter().filter(|mark| **mark != u32::MAX && other.0.contains(mark)).count()
    }
}
