//! Every match of a regex, streamed.

use std::convert::Infallible;
use std::ops::ControlFlow;

use axum::body::Body;
use axum::response::IntoResponse;
use futures_util::stream::{self, StreamExt};
use nearmiss_search::browse::{self, GrepEvent, GrepFile, GrepSummary, MOST_CONTEXT};
use nearmiss_search::exact::Case;
use nearmiss_search::ranked::Request;
use rayon::prelude::*;
use serde::Deserialize;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use utoipa::{IntoParams, ToSchema};

use crate::asker::Asker;
use crate::error::ApiError;
use crate::listener::STALL;
use crate::parameters::{Parameters, at_most, flag};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Grep {
    /// A regex in ripgrep's syntax, matched within lines.
    q: String,
    /// False makes `q` plain text.
    #[serde(default, deserialize_with = "flag")]
    #[param(default = true)]
    regex: Option<bool>,
    #[param(inline)]
    case: Option<Sensitivity>,
    /// Whole words only.
    #[serde(default, deserialize_with = "flag")]
    word: Option<bool>,
    /// Whether a carriage return before a line feed is part of the line's ending.
    #[serde(default, deserialize_with = "flag")]
    #[param(default = true)]
    crlf: Option<bool>,
    /// This and the next three mean what the filters of a ranked query do.
    repo: Option<String>,
    path: Option<String>,
    lang: Option<String>,
    rev: Option<String>,
    /// Lines before and after each match.
    #[param(maximum = 100)]
    context: Option<u32>,
    /// The most files; by default all.
    limit: Option<usize>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Sensitivity {
    Sensitive,
    Insensitive,
    Smart,
}

/// Finds every matching line. The reply has one JSON object a line: each file in order, and then `done`.
#[utoipa::path(
    get,
    path = "/api/v1/grep",
    params(Grep),
    responses((status = OK, content_type = "application/x-ndjson", body = GrepEvent))
)]
pub async fn grep(asker: Asker, Parameters(asked): Parameters<Grep>) -> Result<impl IntoResponse, ApiError> {
    at_most("context", asked.context.unwrap_or(0) as usize, MOST_CONTEXT as usize)?;
    let ((sender, mut chunks), network) = (mpsc::channel(1), Handle::current());
    let send = move |chunk: Vec<u8>| {
        network
            .block_on(sender.send_timeout(chunk, STALL))
            .map_or(ControlFlow::Break(()), ControlFlow::Continue)
    };
    let task = asker.scan(move |view, request| {
        let request = Request { query: &asked.q, limit: asked.limit.unwrap_or(usize::MAX), ..request };
        let emit = |files| send(lines_of(files));
        let scan = |all| browse::grep(all, &request, asked.options(), emit);
        let mut summary = view.snapshot().map_or_else(|| Ok(GrepSummary::default()), scan)?;
        view.confirm()?;
        view.caveat().inspect(|caveat| summary.coverage.warn(caveat));
        let _ = send(with_line(Vec::new(), GrepEvent::Done(summary)));
        Ok(())
    });
    let task = task.await?;
    // A bad regex is known before anything is sent, so it gets its own status.
    let Some(first) = chunks.recv().await else {
        return Err(task.finish().await.err().unwrap_or_else(ApiError::internal));
    };
    let rest = stream::unfold((chunks, task), async |(mut chunks, task)| match chunks.recv().await {
        Some(chunk) => Some((chunk, (chunks, task))),
        None => task.finish().await.ok().and(None),
    });
    let body = Body::from_stream(stream::iter([first]).chain(rest).map(Ok::<_, Infallible>).fuse());
    let headers = [("content-type", "application/x-ndjson"), ("x-accel-buffering", "no")];
    Ok((headers, body))
}

/// On all cores, since with many matches it takes as long as finding them.
fn lines_of(files: Vec<GrepFile>) -> Vec<u8> {
    let events = files.into_par_iter().with_min_len(32).map(GrepEvent::File);
    events.fold(Vec::new, with_line).collect::<Vec<_>>().concat()
}

fn with_line(mut chunk: Vec<u8>, event: GrepEvent) -> Vec<u8> {
    serde_json::to_writer(&mut chunk, &event).expect("an event is plain data");
    chunk.push(b'\n');
    chunk
}

impl Grep {
    fn options(&self) -> browse::Grep<'_> {
        browse::Grep {
            is_literal: self.regex == Some(false),
            case: match self.case {
                None | Some(Sensitivity::Sensitive) => Case::Sensitive,
                Some(Sensitivity::Insensitive) => Case::Insensitive,
                Some(Sensitivity::Smart) => Case::Smart,
            },
            is_whole_word: self.word == Some(true),
            has_crlf: self.crlf != Some(false),
            context: self.context.unwrap_or(0),
            repo: self.repo.as_deref().unwrap_or_default(),
            path: self.path.as_deref().unwrap_or_default(),
            language: self.lang.as_deref().unwrap_or_default(),
            revision: self.rev.as_deref().unwrap_or_default(),
        }
    }
}
