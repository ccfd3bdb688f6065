//! Random histories with merges, renames, reverts and force pushes, against `git log -G` and `git blame`.

use std::collections::BTreeSet;
use std::fs;

use fastrand::Rng;
use nearmiss::Index;

use super::Checkout;
use crate::scratch::Run;

const NAMES: [&str; 6] = ["moor_ship", "moorShip", "moor_shipment", "cast_off", "berth", "quay->side"];
const PATTERNS: [&str; 4] = ["^berth", "moor.*7;$", "(quay|cast)[-_]", "[0-9]{2}0;"];

struct Author {
    checkout: Checkout,
    random: Rng,
    /// Makes each line unlike every other, so that no diff is ambiguous.
    serial: u32,
}

impl Author {
    fn lines(&mut self, count: usize) -> Vec<String> {
        let line = |_| {
            self.serial += 1;
            format!("{} = {};\n", NAMES[self.random.usize(..NAMES.len())], self.serial)
        };
        (0..count).map(line).collect()
    }

    fn files(&self) -> Vec<String> {
        self.checkout.git(&["ls-files"]).lines().map(Into::into).collect()
    }

    fn edit(&mut self, path: &str) {
        let text = fs::read_to_string(self.checkout.scratch.tree().join(path)).unwrap();
        let mut lines: Vec<String> = text.split_inclusive('\n').map(Into::into).collect();
        for _ in 0..self.random.usize(1..4) {
            let (start, added) = (self.random.usize(..=lines.len()), self.random.usize(..3));
            lines.splice(start..lines.len().min(start + self.random.usize(..3)), self.lines(added));
        }
        self.checkout.scratch.write(path, lines.concat());
    }

    /// Runs a command that may conflict, and then gives up on it.
    fn attempt(&self, args: &[&str]) -> bool {
        let is_done = self.checkout.command(args).run().status == 0;
        if !is_done {
            self.checkout.git(&["reset", "--quiet", "--hard"]);
        }
        is_done
    }

    fn step(&mut self) {
        let files = self.files();
        let new_path = format!("{}/f{}.c", ["src", "lib"][self.random.usize(..2)], self.random.u16(..));
        let (Some(path), branch) =
            (self.random.choice(&files), ["main", "side", "topic"][self.random.usize(..3)])
        else {
            let text = self.lines(30).concat();
            return self.checkout.commit("Begin", &[("first.c", &text)]);
        };
        match self.random.u8(..20) {
            0 | 1 => {
                let text = self.lines(25).concat();
                self.checkout.scratch.write(new_path, text);
            }
            2 => drop(self.checkout.git(&["rm", "--quiet", path])),
            3 | 4 => {
                self.edit(path);
                let target = self.checkout.scratch.write(new_path, "");
                fs::rename(self.checkout.scratch.tree().join(path), target).unwrap();
            }
            5..=7 => {
                if !self.attempt(&["checkout", "--quiet", branch]) {
                    self.checkout.git(&["checkout", "--quiet", "-b", branch]);
                }
                return;
            }
            8..=11 => {
                let side = ["-Xours", "-Xtheirs", "-sours"][self.random.usize(..3)];
                let is_merged = self.attempt(&["merge", "--no-commit", "--no-ff", side, branch]);
                // A merge may have lines of its own.
                if is_merged && self.random.bool() && self.files().contains(path) {
                    self.edit(path);
                }
            }
            12 => _ = self.attempt(&["revert", "--no-commit", "HEAD"]),
            13 => {
                self.attempt(&["reset", "--quiet", "--hard", "HEAD~2"]);
                return;
            }
            _ => self.edit(path),
        }
        self.checkout.commit(&format!("Change {}", self.serial), &[]);
    }
}

fn compare(checkout: &Checkout, index: &Index, seed: u64) {
    let found = |query: &str| {
        let results = index.search(query, 0..1000).unwrap();
        assert!(results.warnings.is_empty(), "{:?}", results.warnings);
        results.commits.into_iter().map(|hit| hit.commit.id).collect::<BTreeSet<_>>()
    };
    let logged = |args: &[&str]| {
        checkout
            .git(&[&["log", "--format=%H"], args].concat())
            .lines()
            .map(Into::into)
            .collect::<BTreeSet<String>>()
    };
    assert_eq!(found("type:commit"), logged(&[]), "seed {seed}");
    assert_eq!(found("type:commit rev:*"), logged(&["--branches"]), "seed {seed}");
    assert_eq!(found("type:commit /e 1/"), logged(&["--grep=e 1"]), "seed {seed}");
    let quoted = NAMES.map(|name| (format!("\"{name}\""), name));
    let loose = [("moor_ship".to_owned(), "moor_ship|moorShip")];
    for (typed, regex) in quoted.into_iter().chain(PATTERNS.map(|it| (format!("/{it}/"), it))).chain(loose) {
        assert_eq!(found(&format!("type:diff {typed}")), logged(&["-G", regex]), "seed {seed}: {typed}");
    }

    for hit in index.search("type:diff berth", 0..5).unwrap().commits {
        for change in hit.changes {
            let old = (
                format!("{}^:{}", hit.commit.id, change.old_path.as_ref().unwrap_or(&change.path)),
                change.removed,
            );
            for (object, lines) in [old, (format!("{}:{}", hit.commit.id, change.path), change.added)] {
                for line in lines {
                    let text = checkout.git(&["show", &object]);
                    assert_eq!(text.lines().nth(line.number as usize - 1), Some(&*line.text), "seed {seed}");
                }
            }
        }
    }
    for path in checkout.git(&["ls-files"]).lines() {
        let expected = checkout.git(&["blame", "--root", "-l", "-s", path]);
        let ranges = index.blame("app", path).unwrap().ranges.into_iter();
        let blamed: Vec<String> =
            ranges.flat_map(|(lines, commit)| lines.map(move |_| commit.clone().unwrap().id)).collect();
        assert_eq!(
            blamed,
            expected.lines().map(|line| &line[..40]).collect::<Vec<_>>(),
            "seed {seed}: {path}"
        );
    }
}

#[test]
fn commits_and_blame_are_git_s_after_every_sync() {
    let seeds = std::env::var("NEARMISS_TEST_SEEDS").map_or(3, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut author = Author { checkout: Checkout::new(), random: Rng::with_seed(seed), serial: 0 };
        let (scratch, url) = (&author.checkout.scratch, author.checkout.url());
        let folder = scratch.home().join("index");
        let mut add = scratch.nearmiss(&["--index", folder.to_str().unwrap(), "add", &url, "--name=app"]);
        add.args(["--history", "--branch=*", "--defer-symbols"]);
        assert_eq!(add.run().status, 0);
        let index = Index::open(folder).unwrap();
        for _ in 0..4 {
            (0..20).for_each(|_| author.step());
            index.sync_confirmed("app").unwrap();
            compare(&author.checkout, &index, seed);
        }
    }
}

#[test]
fn the_library_adds_history_and_follows_a_file_across_renames() {
    let checkout = Checkout::with_payments();
    let index = Index::open(checkout.scratch.home().join("index")).unwrap();
    index.add_as("plain", checkout.url()).unwrap();
    assert!(index.blame("plain", "billing.py").unwrap_err().to_string().contains("--history"));
    index.add_with_history("app", checkout.url()).unwrap();
    let log = index.log("app", "billing.py", 0..10).unwrap().commits;
    let (ids, paths): (Vec<_>, Vec<_>) = log.into_iter().map(|(commit, path)| (commit.id, path)).unzip();
    assert_eq!(ids.join("\n"), checkout.git(&["log", "--follow", "--format=%H", "billing.py"]));
    assert_eq!(paths, ["billing.py", "billing.py", "pay.py"]);
}
