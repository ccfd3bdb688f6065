//! How much of the index a search reads when none of it is in the page cache.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};

use crate::harness::process::{self, counter};
use crate::peers::corpus::{self, warm_index};
use crate::peers::queries::Query;
use crate::peers::report::{megabytes, number, table};
use crate::peers::tools::{Tool, Tools};

pub fn measure(tools: &Tools, queries: &[&Query]) -> Result<String> {
    // Pages that any process has mapped cannot be evicted, and the real index should stay as warm as it is.
    let folder = tempfile::tempdir_in(&tools.work)?;
    let cold = tools.elsewhere(tools.corpus, folder.path())?;
    let files = corpus::copy(&tools.index(Tool::Nearmiss), &cold.index(Tool::Nearmiss), |_| true)?;
    let (size, mut rows) = (warm_index(&cold.index(Tool::Nearmiss)), Vec::new());
    for query in queries {
        let mut search = cold.nearmiss();
        search.args(["search", "--", &query.pattern]);
        let grep = cold.searching(Tool::Nearmiss, query).context("nearmiss was not run")?;
        for (name, mut command) in [("grep", grep), ("search", search)] {
            files.iter().try_for_each(|file| evict(file))?;
            // A process's count takes in those of its children that have ended.
            let read = || counter("self", "io", "read_bytes:").unwrap_or(0);
            let before = read();
            let seconds = process::run(&mut command)?.usage.seconds;
            let bytes @ 1.. = read() - before else {
                return Ok(
                    "## Cold page cache\n\nNot measured: it needs Linux, and --work on a disk.\n".to_owned()
                );
            };
            let (share, time) = (number(bytes as f64 * 100.0 / size as f64), number(seconds * 1e3));
            rows.push(format!("{name} `{}` | {time} | {} | {share}", query.pattern, megabytes(bytes)));
        }
    }
    Ok(format!("## Cold page cache\n\n{}", table("command | ms | MB read | % of the index", rows)))
}

fn evict(path: &Path) -> Result<()> {
    let file = File::open(path)?;
    #[cfg(target_os = "linux")]
    {
        // Only clean pages are dropped.
        file.sync_all()?;
        rustix::fs::fadvise(&file, 0, None, rustix::fs::Advice::DontNeed)?;
    }
    drop(file);
    Ok(())
}
