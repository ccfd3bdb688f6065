//! An agent's sign-in. The official client and a real browser go through it in their own tests.

mod agent;
mod consent;
mod discovery;
mod tokens;
