//! Starting a nearmiss server, and asking it or a Zoekt.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use serde_json::Value;
use ureq::Agent;

use crate::options::Options;
use crate::process::{Timed, repeat};
use crate::tools::Tools;

/// A request, ready to be sent again and again.
pub enum Call {
    Get { url: String, parameters: Vec<(&'static str, String)> },
    Post { url: String, body: String },
}

/// Keeps its connection open, and asks for no compression.
pub struct Client(Agent);

pub struct Servers {
    pub url: String,
    pub zoekt: Option<String>,
    pub zoekt_deadline: Duration,
    pub client: Client,
    pub process: Child,
}

impl Call {
    /// `address` may lack its scheme.
    pub fn post(address: &str, route: &str, body: &Value) -> Self {
        let scheme = if address.contains("://") { "" } else { "http://" };
        Self::Post {
            url: format!("{scheme}{}/{route}", address.trim_end_matches('/')),
            body: body.to_string(),
        }
    }

    fn url(&self) -> &str {
        let (Self::Get { url, .. } | Self::Post { url, .. }) = self;
        url
    }
}

impl Client {
    pub fn new() -> Self {
        let config =
            Agent::config_builder().http_status_as_error(false).proxy(None).accept_encoding("identity");
        Self(config.build().new_agent())
    }

    /// The status, and the body to its last byte.
    pub fn send(&self, call: &Call) -> Result<(u16, Vec<u8>)> {
        let reply = match call {
            Call::Get { url, parameters } => {
                self.0.get(url).query_pairs(parameters.iter().map(|(name, value)| (name, value))).call()
            }
            Call::Post { url, body } => self.0.post(url).content_type("application/json").send(body),
        };
        let (mut reply, mut body) = (reply.with_context(|| call.url().to_owned())?, Vec::new());
        reply.body_mut().as_reader().read_to_end(&mut body)?;
        Ok((reply.status().as_u16(), body))
    }

    /// The seconds that a good reply took, and its body.
    pub fn once(&self, call: &Call) -> Result<(f64, Vec<u8>)> {
        let started = Instant::now();
        let (status, body) = self.send(call)?;
        ensure!(status == 200, "{} answered {status}: {}", call.url(), body.trim().as_bstr());
        Ok((started.elapsed().as_secs_f64(), body))
    }

    pub fn time(&self, call: &Call) -> Result<Timed> {
        repeat(|| self.once(call)).map(|(seconds, output)| Timed { seconds, output })
    }
}

impl Servers {
    pub fn start(tools: &Tools, options: &Options) -> Result<Self> {
        let mut command = tools.nearmiss();
        command.args(["serve", "--no-sync", "--listen", "127.0.0.1:0", "--log-level", "warn"]);
        let mut servers = Self {
            url: String::new(),
            zoekt: options.zoekt.clone(),
            zoekt_deadline: options.zoekt_deadline,
            client: Client::new(),
            process: command.stdout(Stdio::piped()).spawn()?,
        };
        let stdout = servers.process.stdout.take().context("the server has no output")?;
        servers.url = BufReader::new(stdout).lines().next().context("the server did not start")??;
        Ok(servers)
    }

    pub fn peers(&self) -> Vec<&'static str> {
        self.zoekt.iter().map(|_| "Zoekt").collect()
    }

    pub fn get(&self, route: &str, parameters: Vec<(&'static str, String)>) -> Call {
        Call::Get { url: format!("{}{route}", self.url), parameters }
    }

    /// `None` without a Zoekt, or a query for it.
    pub fn zoekt_search(&self, query: Option<String>, mut options: Value) -> Option<Call> {
        options["MaxWallTime"] = (self.zoekt_deadline.as_nanos() as u64).into();
        Some(Call::post(
            self.zoekt.as_ref()?,
            "api/search",
            &serde_json::json!({ "Q": query?, "Opts": options }),
        ))
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
