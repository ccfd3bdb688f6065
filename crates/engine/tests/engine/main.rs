//! Searches of real indexes, compared with plain scans and with recorded rankings.

mod exact;
mod filters;
mod fixture;
mod grep;
mod implementations;
mod input;
mod large_files;
mod partitions;
mod pasted;
mod queries;
mod ranking;
mod references;
mod replicas;
mod reworded;
mod symbols;
mod typos;
mod words;
mod work;
