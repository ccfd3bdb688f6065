//! What a clone's folder may hold.
//!
//! An index may have come from somebody else, and git obeys what it finds in a repository: settings, hooks,
//! and files that point at other folders. So everything but objects and refs is rewritten or deleted.

use std::path::Path;
use std::{fs, io};

use nearmiss_index::{create_private_folder, write_private};

use super::default_branch;
use super::object::ObjectId;
use super::store::{DAMAGE_MARKER, is_git_dir};

/// A file whose presence says that a clone holds its commits' ancestors too.
pub(super) const HISTORY_MARKER: &str = "nearmiss-history";

const KEPT: [&str; 8] =
    ["HEAD", "config", HISTORY_MARKER, default_branch::FILE, "objects", "packed-refs", "refs", "shallow"];

/// Makes an existing clone safe to run git in, and returns whether it can be used. `sample` is any of the
/// remote's object ids, which tells the hash format.
pub(super) fn adopt(clone: &Path, sample: ObjectId) -> io::Result<bool> {
    if !is_git_dir(clone) || !is_plain(clone)? || clone.join(DAMAGE_MARKER).exists() {
        return Ok(false);
    }
    for entry in fs::read_dir(clone)? {
        let entry = entry?;
        if !KEPT.iter().any(|name| entry.file_name() == *name) {
            delete(&entry.path())?;
        }
    }
    // An `alternates` file in there would lend the clone another repository's objects.
    delete(&clone.join("objects/info"))?;
    let (path, config) = (clone.join("config"), config(sample));
    if !fs::read(&path).is_ok_and(|found| found == config.as_bytes()) {
        delete(&path)?;
        write_private(&path, config)?;
    }
    Ok(true)
}

/// Replaces whatever is at `clone` with an empty repository.
pub(super) fn create(clone: &Path, sample: ObjectId) -> io::Result<()> {
    delete(clone)?;
    create_private_folder(&clone.join("objects/pack"))?;
    create_private_folder(&clone.join("refs"))?;
    write_private(&clone.join("config"), config(sample))?;
    write_private(&clone.join("HEAD"), "ref: refs/heads/main\n").map(drop)
}

fn config(sample: ObjectId) -> String {
    let format = match sample.as_bytes().len() {
        32 => "1\n[extensions]\n\tobjectformat = sha256",
        _ => "0",
    };
    format!("[core]\n\tbare = true\n\tsharedrepository = 0600\n\trepositoryformatversion = {format}\n")
}

/// Whether the tree at `path` holds only files and folders. Through a link, git would write elsewhere.
fn is_plain(path: &Path) -> io::Result<bool> {
    let kind = path.symlink_metadata()?.file_type();
    if !kind.is_dir() {
        return Ok(kind.is_file());
    }
    for entry in fs::read_dir(path)? {
        if !is_plain(&entry?.path())? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Deletes a file or folder, if it exists, without following links.
fn delete(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        _ => fs::remove_file(path),
    }
}
