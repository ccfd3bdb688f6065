//! `nearmiss search`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use nearmiss_index::Snapshot;
use nearmiss_search::ranked::{self, Request};

use crate::searched::Searched;
use crate::searched::remote::Refusal;
use crate::searched::working::in_working_folder;
use crate::terminal::links::Folders;
use crate::terminal::messages::complain;
use crate::terminal::{printable, results};

#[derive(Args)]
pub struct SearchArguments {
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Print path:line:column:text for each matching line, for editors
    #[arg(long, conflicts_with = "json")]
    vimgrep: bool,
    /// Show why each hit scored as it did
    #[arg(long)]
    explain: bool,
    /// How many files to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// How many files to skip
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: usize,
    /// Put `--` before a query that begins with two hyphens
    #[arg(required = true)]
    query: Vec<OsString>,
}

pub fn run(searched: &Searched, arguments: SearchArguments) -> Result<ExitCode> {
    let query = arguments.query.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let request = Request {
        query: &query,
        limit: arguments.limit,
        offset: arguments.offset,
        explains: arguments.explain,
        ..Request::default()
    };
    // The process is about to end, which unmaps the files sooner than closing them one by one.
    let mut opened = ManuallyDrop::new(None);
    let found = match searched {
        Searched::Index(directory) => Snapshot::open(directory)
            .map_err(Into::into)
            .and_then(|snapshot| Ok(ranked::search(opened.insert(snapshot), &request)?)),
        Searched::Working => in_working_folder(
            request,
            |all, request| Ok(ranked::search(all, request)?),
            |found| found.complete,
        ),
        Searched::Server(remote) => {
            let [limit, offset] = [request.limit, request.offset].map(|count| count.to_string());
            let explain = request.explains.to_string();
            remote.get(
                "search",
                &[("q", &query), ("limit", &limit), ("offset", &offset), ("explain", &explain)],
            )
        }
    };
    let found = match found {
        Err(error) if arguments.json => {
            let code =
                if error.is::<nearmiss_search::QueryError>() { "bad_query" } else { "index_unavailable" };
            let code = error.downcast_ref::<Refusal>().map_or(code, |refusal| &refusal.code);
            writeln!(
                io::stdout(),
                "{}",
                serde_json::json!({"error": {"code": code, "message": format!("{error:#}")}})
            )?;
            return Err(error);
        }
        found => found?,
    };
    let shows_repo = !matches!(searched, Searched::Working);
    let text = if arguments.json {
        serde_json::to_string(&found)? + "\n"
    } else if arguments.vimgrep {
        results::for_editors(&found, shows_repo)
    } else {
        results::for_people(&found, shows_repo, link_folders(searched, opened.as_ref()).as_ref())
    };
    anstream::stdout().write_all(text.as_bytes())?;
    if !arguments.json {
        results::notes(&found, arguments.offset).iter().for_each(|note| complain(printable(note)));
    }
    found
        .warnings
        .iter()
        .for_each(|warning| complain(format_args!("the answer is partial: {}", printable(warning))));
    Ok(ExitCode::from(if found.complete { u8::from(found.total_files == 0) } else { 2 }))
}

/// `None` where the terminal does not take links.
fn link_folders(searched: &Searched, opened: Option<&Snapshot>) -> Option<Folders> {
    match searched {
        _ if !supports_hyperlinks::on(supports_hyperlinks::Stream::Stdout) => None,
        Searched::Working => Folders::working().ok(),
        Searched::Index(_) => Folders::of(opened?).ok(),
        Searched::Server(_) => Some(Folders::none()),
    }
}
