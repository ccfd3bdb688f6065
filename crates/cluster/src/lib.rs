//! Searching and indexing on many machines, through NATS.
