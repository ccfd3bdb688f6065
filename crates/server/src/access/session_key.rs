//! The session key of a server whose configuration names none. It is made once, so sessions outlive a restart.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use nearmiss_index::create_private_folder;

use super::random::random;

const KEY_BYTES: usize = 32;

/// The key below an index's folder on this machine. It stays out of a bucket, whose readers could make sessions with it.
pub fn kept_in(root: &Path) -> io::Result<Vec<u8>> {
    let folder = root.join("access");
    let path = folder.join("session-key");
    if !path.exists() {
        create_private_folder(&folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
        draft.write_all(&random::<KEY_BYTES>())?;
        draft.as_file().sync_all()?;
        // Of two servers that start together, the first one's key counts.
        if let Err(failure) = draft.persist_noclobber(&path)
            && failure.error.kind() != ErrorKind::AlreadyExists
        {
            return Err(failure.error);
        }
    }
    let key = fs::read(&path)?;
    if key.len() != KEY_BYTES {
        return Err(io::Error::other(format!("{} is damaged; delete it", path.display())));
    }
    Ok(key)
}
