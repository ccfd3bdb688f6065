//! Zoekt's queries on real indexes of folders. Branches and routes are in the server's tests.

mod fixture;
mod limits;
mod random;
mod replies;
mod syntax;
