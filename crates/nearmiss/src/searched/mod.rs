//! What the front ends search: the working folder, an index or a server.

pub mod remote;
pub mod working;

use nearmiss_index::Directory;

use self::remote::Remote;

pub enum Searched {
    Working,
    Index(Directory),
    Server(Remote),
}
