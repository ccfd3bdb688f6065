//! A nearmiss server of our own, and the Zoekt that it is compared with.

use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use crate::harness::client::{Call, Client};
use crate::harness::server::Server;
use crate::peers::options::Options;
use crate::peers::tools::Tools;

pub struct Servers {
    pub nearmiss: Server,
    pub zoekt: Option<String>,
    pub zoekt_deadline: Duration,
    pub client: Client,
}

impl Servers {
    pub fn start(tools: &Tools, options: &Options) -> Result<Self> {
        Ok(Self {
            nearmiss: Server::start(tools.nearmiss().args(["serve", "--no-sync"]))?,
            zoekt: options.zoekt.clone(),
            zoekt_deadline: options.zoekt_deadline,
            client: Client::new(),
        })
    }

    pub fn peers(&self) -> Vec<&'static str> {
        self.zoekt.iter().map(|_| "Zoekt").collect()
    }

    pub fn get(&self, route: &str, parameters: Vec<(&'static str, String)>) -> Call {
        Call::Get { url: format!("{}{route}", self.nearmiss.url), parameters }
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
