//! Searching an index. This crate knows no protocol and no terminal.

pub mod exact;
