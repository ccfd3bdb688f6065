//! The real server on loopback, over real folders and git repositories.

mod browse;
mod freshness;
mod grep;
mod guard;
mod limits;
mod login;
mod mcp;
mod mirror;
mod names;
mod provider;
mod site;
mod visibility;
mod zoekt;
