//! What the fuzzer and the seeded tests share. Failures panic.

pub mod answers;
pub mod sample;
pub mod site;
pub mod targets;
