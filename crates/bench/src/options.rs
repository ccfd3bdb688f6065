//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use lexopt::prelude::*;

use crate::corpus::Setting;
use crate::tools::Tool;

pub const HELP: &str = "\
Examples:
  scripts/bench ~/src/linux
  scripts/bench ~/src --sources-are-subfolders --queries mine.tsv --detail
  scripts/bench ~/src/linux --working-folder --class rare_ident,phrase

Usage: nearmiss-bench FOLDER [OPTIONS]
       nearmiss-bench sync FOLDER   what syncing git sources costs; it has its own --help
       nearmiss-bench faults FOLDER what survives kills and damage; likewise
       nearmiss-bench soak INDEX    a server under many clients while it syncs; likewise

  --queries FILE            lines of CLASS, FLAGS and PATTERN, separated by tabs; the class `typo`
                            times `nearmiss search` against a ripgrep scan (default: a built-in list)
  --class NAME,...          only these classes
  --sources-are-subfolders  index each subfolder of FOLDER as a source of its own
  --working-folder          run inside FOLDER with its private index, obeying ignore files
  --nearmiss PATH           the binary to time (default: the one beside this program)
  --skip PEER,...           leave out ripgrep or csearch
  --work DIR                keep the indexes here (default: a temporary folder)
  --reuse                   use the indexes already in --work
  --detail                  also print a row for each query

Exit status: 0 done, 1 nearmiss and ripgrep printed different lines, 2 error.
";

#[derive(Default)]
pub struct Options {
    pub folder: PathBuf,
    pub setting: Setting,
    pub queries: Option<PathBuf>,
    pub classes: Vec<String>,
    pub nearmiss: Option<PathBuf>,
    pub skipped: Vec<Tool>,
    pub work: Option<PathBuf>,
    pub reuse: bool,
    pub detail: bool,
}

impl Options {
    /// Gives `None` when help is asked for.
    pub fn parse(args: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Option<Self>> {
        let mut options = Self::default();
        let mut folder = None;
        let mut parser = lexopt::Parser::from_args(args);
        while let Some(arg) = parser.next()? {
            match arg {
                Long("queries") => options.queries = Some(parser.value()?.into()),
                Long("class") => {
                    options.classes.extend(parser.value()?.string()?.split(',').map(String::from))
                }
                Long("sources-are-subfolders") => options.choose(Setting::Subfolders)?,
                Long("working-folder") => options.choose(Setting::WorkingFolder)?,
                Long("nearmiss") => options.nearmiss = Some(parser.value()?.into()),
                Long("skip") => {
                    for name in parser.value()?.string()?.split(',') {
                        options.skipped.push(peer(name)?);
                    }
                }
                Long("work") => options.work = Some(parser.value()?.into()),
                Long("reuse") => options.reuse = true,
                Long("detail") => options.detail = true,
                Short('h') | Long("help") => return Ok(None),
                Value(path) if folder.is_none() => folder = Some(path),
                _ => bail!("{}; --help lists the options", arg.unexpected()),
            }
        }
        options.folder = folder.context("name a folder to search; --help has examples")?.into();
        ensure!(
            !options.reuse || options.work.is_some(),
            "--reuse needs --work, the folder that holds the indexes"
        );
        Ok(Some(options))
    }

    fn choose(&mut self, setting: Setting) -> Result<()> {
        ensure!(
            self.setting == Setting::OneSource,
            "give just one of --sources-are-subfolders and --working-folder"
        );
        self.setting = setting;
        Ok(())
    }
}

fn peer(name: &str) -> Result<Tool> {
    match name {
        "ripgrep" | "rg" => Ok(Tool::Ripgrep),
        "csearch" => Ok(Tool::Csearch),
        _ => bail!("cannot skip {name}: the peers are ripgrep and csearch"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_split_at_commas() {
        let options =
            Options::parse(["src", "--class=a,b", "--class", "c", "--skip=rg,csearch"]).unwrap().unwrap();
        assert_eq!(options.classes, ["a", "b", "c"]);
        assert!(options.skipped == [Tool::Ripgrep, Tool::Csearch]);
    }

    #[test]
    fn contradictions_are_refused() {
        for args in
            ["", "a b", "a --reuse", "a --skip=nearmiss", "a --working-folder --sources-are-subfolders"]
        {
            assert!(Options::parse(args.split_whitespace()).is_err(), "{args}");
        }
    }
}
