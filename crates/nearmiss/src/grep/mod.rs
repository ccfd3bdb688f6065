//! `nearmiss grep`: ripgrep's flags, output and exit status.
//!
//! The command line becomes [`flags::Flags`], and those become [`Settings`]. A driver, [`walk`], [`stored`] or [`remote`],
//! hands files to one [`worker::Worker`] a thread. The workers share one [`Output`], which also decides
//! the exit status.

mod candidates;
mod filters;
mod flags;
mod inputs;
mod matcher;
mod missing;
mod output;
mod patterns;
mod printer;
mod pruning;
mod remote;
mod remote_selection;
mod settings;
mod spool;
mod stored;
mod stored_paths;
mod style;
mod walk;
mod worker;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use nearmiss_engine::{Call, Engine, Need, Reader};

use crate::background::{index_in_background, prune_in_background};
pub use flags::describe;
use flags::{Flags, Mode};
use inputs::Inputs;
use output::Output;
use patterns::Patterns;
use settings::Settings;

/// Runs the command, given the arguments that follow `grep`, on an index, a server or the files on disk.
/// `choose` says which, and is told whether ripgrep would search standard input.
pub fn run(args: Vec<OsString>, choose: impl FnOnce(bool) -> Result<Option<Engine>>) -> Result<ExitCode> {
    let mut flags = Flags::parse(args)?;
    if let Some(text) = information(&flags)? {
        return match io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(ExitCode::from(u8::from(text.is_empty()))),
        };
    }
    let patterns = Patterns::take(&mut flags)?;
    let engine = choose(inputs::is_piped(&flags))?;
    let call = Call { accepts_stale: true, ..Call::default() };
    let inputs = match &engine {
        Some(engine) => Inputs::take_stored(&mut flags, engine, &call)?,
        None => Inputs::take(&mut flags)?,
    };
    let settings = Settings::new(flags, patterns, inputs)?;
    if settings.can_never_match() {
        return Ok(ExitCode::FAILURE);
    }
    let output = Output::new(&settings, io::stdout());
    if let Some(engine) = engine {
        engine.read(&Need::default(), &call, |reader| match reader {
            Reader::Server(server) => remote::search(server, &settings, &output),
            local => stored::search(&local.coordinator()?.fanout(), &settings, &output),
        })?;
        // The process is about to end, which unmaps the files sooner than closing them one by one.
        std::mem::forget(engine);
    } else {
        let pruning = walk::search(&settings, &output);
        pruning.used_cache().inspect(|cache| prune_in_background(cache));
        pruning.worth_indexing().for_each(|(folder, working)| index_in_background(folder, working));
    }
    output.finish()
}

/// The answer to a request that reads no files.
fn information(flags: &Flags) -> Result<Option<String>> {
    Ok(match flags.mode {
        Mode::Help => Some(flags::help()),
        // Editors read ripgrep's version from this line to learn which flags they may pass.
        Mode::Version => {
            Some(format!("ripgrep 15.2.0 compatible (nearmiss {})\n", env!("CARGO_PKG_VERSION")))
        }
        Mode::Pcre2Version => Some(matcher::pcre2_version()),
        Mode::TypeList => Some(filters::type_list(&flags.selection)?),
        _ => None,
    })
}
