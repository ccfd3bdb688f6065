//! Where indexed text comes from, and how an index is kept up to date with it.

pub mod config;
pub mod git;
pub mod hosts;
pub mod secret;
pub mod spec;
