//! What a server's searches lose to other clients' regexes, and to permissions.

pub mod contention;
pub mod permissions;

use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use lexopt::prelude::*;
use serde_json::Value;
use ureq::Agent;

use crate::harness;
use crate::harness::server::Server;

/// Their completions are names of the index, both rare and common.
const PREFIXES: &str = "add buf check create err find get has init is load make new parse read set to write";

struct Options {
    index: PathBuf,
    nearmiss: PathBuf,
    time: Duration,
    split: Option<PathBuf>,
}

impl Options {
    /// Gives `None` once it has printed `help`, which names the options that are taken.
    fn parse(mut parser: lexopt::Parser, help: &str) -> Result<Option<Self>> {
        let (mut index, mut seconds, mut split) = (None, 20, None);
        let mut nearmiss = harness::default_binary()?;
        while let Some(arg) = parser.next()? {
            match arg {
                Long("seconds") => seconds = parser.value()?.parse()?,
                Long("nearmiss") => nearmiss = std::path::absolute(parser.value()?)?,
                Long("split") if help.contains("--split") => split = Some(parser.value()?.into()),
                Short('h') | Long("help") => {
                    print!("{help}");
                    return Ok(None);
                }
                Value(path) if index.is_none() => index = Some(std::path::absolute(path)?),
                _ => bail!("{}; --help lists the options", arg.unexpected()),
            }
        }
        let index = index.context("name an index; --help says more")?;
        Ok(Some(Self { index, nearmiss, time: Duration::from_secs(seconds), split }))
    }

    fn command(&self) -> Command {
        harness::command(&self.nearmiss, &self.index)
    }
}

/// Keeps one connection.
struct Client {
    agent: Agent,
    url: String,
    /// For a server that takes this machine for its proxy.
    user: &'static str,
}

impl Client {
    fn new(server: &Server, user: &'static str) -> Self {
        Self { agent: Agent::config_builder().proxy(None).build().new_agent(), url: server.url.clone(), user }
    }

    fn get(&self, route: &str, query: Option<&str>) -> Result<impl io::Read + use<>> {
        let request = self.agent.get(format!("{}api/v1/{route}", self.url)).header("x-user", self.user);
        Ok(request.query_pairs(query.map(|query| ("q", query))).call()?.into_body().into_reader())
    }

    /// One field of each item in the list that a route answers with.
    fn column(&self, route: &str, query: Option<&str>, list: &str, field: &str) -> Result<Vec<String>> {
        let reply: Value = serde_json::from_reader(io::BufReader::new(self.get(route, query)?))?;
        let items = reply[list].as_array().into_iter().flatten();
        Ok(items.filter_map(|item| Some(item[field].as_str()?.to_owned())).collect())
    }

    fn identifiers(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for prefix in PREFIXES.split(' ') {
            names.extend(self.column("suggest", Some(prefix), "suggestions", "text")?);
        }
        names.retain(|name| !name.contains(':'));
        ensure!(!names.is_empty(), "the index has no names to search for");
        Ok(names)
    }

    /// In milliseconds, to the reply's last byte.
    fn time_search(&self, query: &str) -> Result<f64> {
        let started = Instant::now();
        io::copy(&mut self.get("search", Some(query))?, &mut io::sink())?;
        Ok(started.elapsed().as_secs_f64() * 1000.0)
    }
}
