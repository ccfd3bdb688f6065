//! One file, from the partition that holds its repository.

use std::io::{self, Read};

use nearmiss_api as api;
use nearmiss_lang::Traits;
use nearmiss_search::navigate::{Repository, file};
use nearmiss_search::{Error, Result, VisibleSnapshot};
use nearmiss_sources::git::link_to;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::common::Question;
use crate::call::Need;
use crate::coordinator::Coordinator;
use crate::coordinator::navigate::json::{self, lossy};
use crate::partition::Request;

/// Gives a file's text, or some of its lines.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct File {
    /// The source's name.
    pub repo: String,
    /// From the source's root.
    pub path: String,
    /// A branch or tag; by default the repository's own default.
    #[serde(default)]
    pub rev: String,
    /// The first line, counted from 1.
    pub start: Option<u32>,
    /// The last line.
    pub end: Option<u32>,
}

impl Question for File {
    type Answer = api::File;
    const ROUTE: &'static str = "file";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        coordinator.fanout().ask_holder(&self.repo, self)
    }

    fn need(&self) -> Need {
        Need::of_path(&self.path)
    }
}

impl Request for File {
    const KIND: &'static str = "read_file";
    type Reply = api::File;

    fn run(&self, visible: &VisibleSnapshot) -> Result<api::File> {
        let repository = Repository::of(visible, &self.repo, &self.rev)?;
        let (number, start_line) = (repository.find(&self.path)?, self.start.unwrap_or(1).max(1));
        let (row, path) = (repository.row(number)?, repository.path(number)?);
        let (read, left_out) =
            match file::text(&repository, number, start_line..=self.end.unwrap_or(u32::MAX)) {
                Err(Error::LeftOut { reason, .. }) => (file::FileText::default(), Some(reason)),
                read => (read?, None),
            };
        let traits = Traits::NAMED.iter().filter(|(_, wanted)| row.traits().contains(*wanted));
        let text = String::from_utf8(read.text);
        Ok(api::File {
            repo: repository.name.to_owned(),
            path: lossy(path),
            revision: repository.revision_name(),
            language: row.language().name().to_owned(),
            size: read.size,
            line_count: read.line_count,
            start_line,
            has_invalid_utf8: text.is_err(),
            text: text.unwrap_or_else(|error| lossy(error.as_bytes())),
            is_truncated: read.is_truncated,
            is: traits.map(|(name, _)| (*name).to_owned()).collect(),
            url: link_to(&repository.details, repository.revision, path, None),
            left_out,
        })
    }
}

/// Gives the bytes that a file had.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Raw {
    /// The source's name.
    pub repo: String,
    /// From the source's root.
    pub path: String,
    /// A branch or tag; by default the repository's own default.
    #[serde(default)]
    pub rev: String,
}

impl Question for Raw {
    type Answer = Vec<u8>;
    const ROUTE: &'static str = "raw";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        Ok(coordinator.fanout().ask_holder(&self.repo, self)?.into_vec())
    }

    fn need(&self) -> Need {
        Need::of_path(&self.path)
    }

    fn decode(mut body: impl Read) -> io::Result<Self::Answer> {
        let mut bytes = Vec::new();
        body.read_to_end(&mut bytes).map(|_| bytes)
    }
}

impl Request for Raw {
    const KIND: &'static str = "read_raw";
    type Reply = ByteBuf;

    fn run(&self, visible: &VisibleSnapshot) -> Result<ByteBuf> {
        let repository = Repository::of(visible, &self.repo, &self.rev)?;
        file::raw(&repository, repository.find(&self.path)?).map(ByteBuf::from)
    }
}

/// Lists what a file defines.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Outline {
    /// The source's name.
    pub repo: String,
    /// From the source's root.
    pub path: String,
    /// A branch or tag; by default the repository's own default.
    #[serde(default)]
    pub rev: String,
}

impl Question for Outline {
    type Answer = api::Outline;
    const ROUTE: &'static str = "symbols";

    fn answer(&self, coordinator: &Coordinator) -> Result<Self::Answer> {
        coordinator.fanout().ask_holder(&self.repo, self)
    }

    fn need(&self) -> Need {
        Need::of_path(&self.path)
    }
}

impl Request for Outline {
    const KIND: &'static str = "read_outline";
    type Reply = api::Outline;

    fn run(&self, visible: &VisibleSnapshot) -> Result<api::Outline> {
        let repository = Repository::of(visible, &self.repo, &self.rev)?;
        let symbols = file::outline(&repository, repository.find(&self.path)?)?;
        Ok(api::Outline { symbols: symbols.into_iter().map(json::symbol).collect() })
    }
}
