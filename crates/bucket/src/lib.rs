//! An index in object storage, and its copy on the local disk.
