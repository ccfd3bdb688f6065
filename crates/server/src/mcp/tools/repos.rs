//! What there is to search.

use nearmiss_api::Source;
use nearmiss_engine::question;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::Arguments;
use super::view::View;
use crate::error::ApiError;
use crate::mcp::reply::{NextPage, Reply};
use crate::mcp::text::count;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListRepos {
    #[serde(default)]
    query: String,
    #[serde(default)]
    offset: usize,
}

impl Arguments for ListRepos {
    fn answer(&self, &View { reader, .. }: &View, reply: &mut Reply) -> Result<(), ApiError> {
        let mut listed = reader.ask(&question::Sources {})?;
        let (total, wanted) = (listed.sources.len(), self.query.trim().to_lowercase());
        listed.sources.retain(|source| source.name.to_lowercase().contains(&wanted));
        reply.warn(listed.coverage.complete, &listed.coverage.warnings);
        reply.note(format_args!("Repositories: {} of {total}.", listed.sources.len()));
        let is_watched = reader.coordinator().is_ok_and(|local| local.access.folder.is_some());
        let entries = listed.sources.iter().skip(self.offset).map(|source| entry(source, is_watched));
        reply.list(entries, NextPage::after(self.offset, false).or("give part of a name as query"));
        Ok(())
    }
}

fn entry(source: &Source, is_watched: bool) -> String {
    let mut facts =
        vec![format!("{} {}", source.kind, source.location), count(source.files as usize, "file")];
    facts.extend((source.left_out > 0).then(|| format!("{} left out", source.left_out)));
    facts.extend(source.default_revision.as_ref().map(|revision| format!("rev {revision}")));
    facts.push(match &source.last_success {
        _ if is_watched => "always fresh".to_owned(),
        Some(time) => format!("synced {time}"),
        // Only a working folder has files and no time of a sync.
        None if source.files > 0 => "always fresh".to_owned(),
        None => "never synced".to_owned(),
    });
    facts.extend(source.last_error.as_ref().map(|error| format!("last sync failed: {error}")));
    format!("{}: {}", source.name, facts.join(", "))
}
