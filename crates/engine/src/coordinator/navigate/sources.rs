//! What the index holds, and how fresh that is.

use std::collections::HashMap;

use nearmiss_api::{Source, Sources};
use nearmiss_search::navigate::{Repository, sources};
use nearmiss_search::{Error, Result, VisibleSnapshot};
use nearmiss_sources::catalog::{self, Catalog};
use serde::{Deserialize, Serialize};

use super::json::lossy;
use crate::coordinator::Coordinator;
use crate::partition::Request;

impl Coordinator<'_> {
    /// The visible sources. The partitions know their sizes, and the catalog knows the rest.
    pub fn sources(&self) -> Result<Sources> {
        let catalog = Catalog::of(self.snapshot).map_err(|error| Error::Unreadable(error.to_string()))?;
        let (fanout, folder) = (self.fanout(), self.access.folder);
        let measured = fanout.collect(&MeasureSources)?.into_iter();
        let mut measured: HashMap<_, _> = measured.map(|source| (source.name.clone(), source)).collect();
        let subfolder = folder.and_then(|folder| folder.prefix.strip_suffix(b"/"));
        let subfolder = subfolder.map(|path| format!("/{}", lossy(path))).unwrap_or_default();
        let mut sources = Vec::new();
        for listed in &catalog.sources {
            let name = folder.map_or(&*listed.name, |folder| folder.name);
            if !self.access.allows(name) {
                continue;
            }
            let mut source = describe_source(listed, measured.remove(name).unwrap_or_default());
            name.clone_into(&mut source.name);
            source.location += &subfolder;
            // An error may name other sources, as a code host's does.
            if source.last_error.is_some() && !self.access.sees_everything() {
                source.last_error = Some("the server's log says why".to_owned());
            }
            sources.push(source);
        }
        Ok(Sources { coverage: fanout.coverage(), sources })
    }
}

/// A source with what the catalog says of it, and the counts of `size`.
pub fn describe_source(listed: &catalog::Source, size: Source) -> Source {
    Source {
        name: listed.name.clone(),
        kind: listed.origin.kind().to_owned(),
        location: listed.origin.location(),
        last_success: listed.last_success.map(catalog::timestamp),
        last_error: listed.last_error.clone(),
        ..size
    }
}

/// Asks what the shards say of each visible source.
#[derive(Serialize, Deserialize)]
pub struct MeasureSources;

impl Request for MeasureSources {
    const KIND: &'static str = "measure_sources";
    type Reply = Vec<Source>;

    fn run(&self, visible: &VisibleSnapshot) -> Result<Vec<Source>> {
        let measure = |repository: &Repository| {
            let (size, revisions) = (sources::size(repository)?, &repository.details.revisions);
            Ok(Source {
                name: repository.name.to_owned(),
                files: size.files,
                bytes: size.bytes,
                left_out: size.left_out,
                default_revision: repository.revision_name(),
                commit: revisions.first().map(|default| default.commit.clone()),
                revision_count: revisions.len(),
                ..Source::default()
            })
        };
        Repository::all(visible)?.iter().map(measure).collect()
    }
}
