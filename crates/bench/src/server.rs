//! A server on loopback, which ends when it is dropped.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

pub struct Server {
    child: Child,
    pub url: String,
}

impl Server {
    /// `command` has `serve` and its options.
    pub fn start(command: &mut Command) -> Result<Self> {
        command.args(["--listen=127.0.0.1:0", "--log-level=warn"]);
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        let printed = BufReader::new(child.stdout.take().expect("it is piped")).lines().next();
        let mut server = Self { child, url: String::new() };
        server.url = printed.context("the server did not start")??;
        Ok(server)
    }

    /// In megabytes: the heap, and all that is resident.
    pub fn memory(&self) -> Option<[f64; 2]> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        let field = |name: &str| {
            let kibibytes = status.split_once(name)?.1.split_whitespace().next()?;
            Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
        };
        Some([field("RssAnon:")?, field("VmRSS:")?])
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
