//! The real server on loopback, over real folders and git repositories.

mod browse;
mod freshness;
mod grep;
mod guard;
mod mcp;
mod names;
mod site;
mod visibility;
mod zoekt;
