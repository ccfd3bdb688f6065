//! `nearmiss init-config`: a configuration file to start from.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use nearmiss_config::{TEMPLATE, trust};

use crate::terminal::messages::complain;

/// Writes the file in the working folder, unless there is one.
pub fn run() -> Result<ExitCode> {
    let name = trust::FILE_NAME;
    match File::create_new(name).and_then(|mut file| file.write_all(TEMPLATE.as_bytes())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("there is a {name} here already; move it away to start afresh")
        }
        written => written.with_context(|| format!("cannot write {name}"))?,
    }
    complain(format_args!("wrote {name}; edit it, and try it with `nearmiss --config {name} serve --check`"));
    Ok(ExitCode::SUCCESS)
}
