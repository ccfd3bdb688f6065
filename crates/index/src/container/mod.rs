//! The shape that every data file has: numbered sections, checksummed by page and checked on use.
//!
//! ```text
//! body | sections | a CRC for each page of the sections | section extents | footer
//! ```
//! The body holds what carries its own checksums and is read rather than mapped.

mod layout;
mod read_ahead;
mod reader;
mod sink;
mod sorted_list;
mod writer;

pub(crate) use self::layout::Section;
pub(crate) use self::reader::{Container, partition_point};
pub(crate) use self::sorted_list::SortedList;
pub(crate) use self::writer::ContainerWriter;
