//! Where indexed text comes from, and how an index is kept up to date with it.
