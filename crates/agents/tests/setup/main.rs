//! Set-ups in scratch home folders. No test reads the process's variables or starts an agent.

mod clients;
#[cfg(unix)]
mod files;
mod formats;
mod home;
mod ownership;
