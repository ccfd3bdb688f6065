//! What was released keeps working. `tests/releases/VERSION` holds what each release offered and
//! stored; `NEARMISS_TEST_RELEASE=VERSION` records a new one. Old ones are never edited.

mod library;
mod stored;
mod surface;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

static RELEASES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let all = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases");
    if let Some(version) = std::env::var_os("NEARMISS_TEST_RELEASE") {
        let release = all.join(version);
        fs::create_dir(&release).expect("a release is recorded only once");
        stored::record(&release);
        surface::record(&release);
    }
    let releases: Vec<PathBuf> = fs::read_dir(all).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!releases.is_empty());
    releases
});
