//! Searching and indexing on many machines, through NATS.

pub mod connection;
pub mod jobs;
pub mod search;
pub mod status;
