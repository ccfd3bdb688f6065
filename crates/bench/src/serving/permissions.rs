//! Identifier searches with and without filtering by permissions.

use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Options, User};
use crate::harness::process::{self, median};
use crate::harness::server::Server;

const HELP: &str = "\
Usage: nearmiss-bench permissions INDEX [--split FOLDER] [--seconds N] [--nearmiss PATH]

Times identifier searches on a server without a login, and on one with a login, a rate limit and an
audit log, for users who may see all, nearly all, half or a few of the index's sources. They take turns,
and each figure is the mean of the queries' median times.

  --split FOLDER   first make INDEX from the files of FOLDER, dealt out into 2,000 sources
  --seconds N      how long to go on (default: 20)
  --nearmiss PATH  the binary to time (default: the one beside this program)
";

const SOURCES: usize = 2000;

pub fn run(parser: lexopt::Parser) -> Result<ExitCode> {
    let Some(options) = Options::parse(parser, HELP)? else { return Ok(ExitCode::SUCCESS) };
    let work = tempfile::tempdir()?;
    if let Some(folder) = &options.split {
        split(folder, work.path(), &options)?;
    }
    let open = Server::start(options.command().args(["serve", "--no-sync"]))?;
    let anybody = User::new(&open, "");
    let (sources, names) = (anybody.column("sources", None, "sources", "name")?, anybody.identifiers()?);
    let every = |step| sources.iter().step_by(step).cloned().collect();
    let grants = [
        ("all", vec!["*".to_owned()]),
        ("all but one", sources[1..].to_vec()),
        ("half", every(2)),
        ("a few", every(100)),
    ];

    let mut config = "[login.proxy]\naddresses = ['127.0.0.1']\nuser_header = 'x-user'\n".to_owned();
    for (user, repos) in &grants {
        config += &format!("[[permissions.grant]]\nusers = ['{user}']\nrepos = {}\n", json!(repos));
    }
    fs::write(work.path().join("nearmiss.toml"), config)?;
    let flags = "serve --no-sync --config=nearmiss.toml --audit-log=audit.log --requests-per-minute=10000000";
    let guarded = Server::start(options.command().current_dir(work.path()).args(flags.split(' ')))?;
    let mut users = vec![anybody];
    users.extend(grants.iter().map(|(name, _)| User::new(&guarded, name)));
    let times = take_turns(&users, &names, &options)?;

    println!(
        "{} sources, {} queries\n\n| Sees | ms | Against no login |\n|---|---|---|",
        sources.len(),
        names.len()
    );
    for (user, time) in users.iter().zip(&times) {
        let sees = if user.name.is_empty() { "all, without a login" } else { user.name };
        println!("| {sees} | {time:.3} | {:+.1}% |", (time / times[0] - 1.0) * 100.0);
    }
    Ok(ExitCode::SUCCESS)
}

fn take_turns(users: &[User], names: &[String], options: &Options) -> Result<Vec<f64>> {
    let (started, mut random) = (Instant::now(), fastrand::Rng::with_seed(1));
    let mut times = vec![vec![Vec::new(); names.len()]; users.len()];
    let mut turns: Vec<_> =
        (0..users.len()).flat_map(|user| (0..names.len()).map(move |name| (user, name))).collect();
    while times[0][0].is_empty() || started.elapsed() < options.time {
        // Shuffled, so that nobody finds the caches warmed by the same query.
        random.shuffle(&mut turns);
        for &(user, name) in &turns {
            times[user][name].push(users[user].time_search(&names[name])?);
        }
    }
    let mean = |times: Vec<Vec<f64>>| times.into_iter().filter_map(median).sum::<f64>() / names.len() as f64;
    Ok(times.into_iter().map(mean).collect())
}

fn split(folder: &Path, work: &Path, options: &Options) -> Result<()> {
    ensure!(!options.index.exists(), "{} exists; leave out --split to use it", options.index.display());
    let entries = ignore::WalkBuilder::new(folder).sort_by_file_name(Ord::cmp).build().flatten();
    let files: Vec<_> =
        entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())).collect();
    let mut sources = Vec::new();
    for (number, file) in files.iter().enumerate() {
        let source = work.join(format!("department-service-{}", number * SOURCES / files.len()));
        let copy = source.join(file.path().strip_prefix(folder)?);
        fs::create_dir_all(copy.parent().unwrap_or(&source))?;
        fs::copy(file.path(), copy)?;
        sources.push(source);
    }
    sources.dedup();
    process::run(options.command().args(["add", "--defer-parsing"]).args(sources)).map(drop)
}
