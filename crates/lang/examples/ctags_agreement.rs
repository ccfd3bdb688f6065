//! Compares both extractors with universal-ctags on a seeded sample of a folder, and times them.
//!
//! `cargo run --profile tuning -p nearmiss-lang --example ctags_agreement -- FOLDER [FILES] [SEED] [--differences]`

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use nearmiss_lang::Language;
use nearmiss_lang::symbols::{Extractor, Kind, Symbol, extract, supports};

const COMPARED: [&str; 5] = ["C", "C++", "Go", "Java", "Python"];

struct File {
    path: PathBuf,
    text: Vec<u8>,
}

/// A function or type, with the spaces taken out of its name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Tag {
    line: u32,
    name: String,
}

fn main() -> Result<()> {
    let (flags, arguments): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|it| it == "--differences");
    let folder = arguments.first().context("usage: ctags_agreement FOLDER [FILES] [SEED] [--differences]")?;
    let count = arguments.get(1).map_or(Ok(6000), |it| it.parse()).context("FILES must be a number")?;
    let seed = arguments.get(2).map_or(Ok(1), |it| it.parse()).context("SEED must be a number")?;
    let (sample, share) = sample(Path::new(folder), count, seed)?;
    println!(
        "| Language | Files | MB | Extractor | MB/s | Symbols | ctags tags | Found | Found or macro | Also in ctags |"
    );
    let mut seconds = [0.0; 2];
    for (language, files) in &sample {
        let tags = COMPARED.contains(&language.name()).then(|| ctags(*language, files)).transpose()?;
        let megabytes = files.iter().map(|file| file.text.len()).sum::<usize>() as f64 / 1e6;
        for (extractor, total) in [Extractor::Lines, Extractor::Syntax].into_iter().zip(&mut seconds) {
            if !supports(extractor, *language) {
                continue;
            }
            // The first use of a language compiles its rules.
            extract(extractor, *language, b"");
            let start = Instant::now();
            let symbols: Vec<_> =
                files.iter().map(|file| extract(extractor, *language, &file.text)).collect();
            let elapsed = start.elapsed().as_secs_f64();
            *total += elapsed;
            let mut tally = Tally { prints: !flags.is_empty(), ..Tally::default() };
            for (file, symbols) in files.iter().zip(&symbols) {
                if let Some(tags) = &tags {
                    tally.add(extractor, file, symbols, tags.get(&file.path).map_or(&[], Vec::as_slice));
                }
            }
            let (speed, count) = (megabytes / elapsed, symbols.iter().map(Vec::len).sum::<usize>());
            println!(
                "| {language:?} | {} | {megabytes:.1} | {extractor:?} | {speed:.0} | {count} | {}",
                files.len(),
                tally.cells()
            );
        }
    }
    println!(
        "Scaled to the whole folder: Lines {:.0} s, Syntax {:.0} s",
        seconds[0] / share,
        seconds[1] / share
    );
    Ok(())
}

/// The sampled files by language, and the share of the folder's files that was drawn.
fn sample(folder: &Path, count: usize, seed: u64) -> Result<(BTreeMap<Language, Vec<File>>, f64)> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    let entries = walk.collect::<Result<Vec<_>, _>>()?;
    let mut files: Vec<_> =
        entries.iter().filter(|it| it.file_type().is_some_and(|it| it.is_file())).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut files);
    let mut sample = BTreeMap::<_, Vec<_>>::new();
    for entry in files.iter().take(count) {
        let (path, text) = (entry.path().to_owned(), std::fs::read(entry.path())?);
        let language = Language::detect(path.as_os_str().as_encoded_bytes(), &text[..text.len().min(4096)]);
        sample.entry(language).or_default().push(File { path, text });
    }
    Ok((sample, (count as f64 / files.len() as f64).min(1.0)))
}

fn ctags(language: Language, files: &[File]) -> Result<HashMap<PathBuf, Vec<Tag>>> {
    const KINDS: [&str; 13] = [
        "function",
        "func",
        "method",
        "class",
        "struct",
        "union",
        "enum",
        "interface",
        "annotation",
        "typedef",
        "type",
        "talias",
        "methodSpec",
    ];
    let mut tags = HashMap::<_, Vec<_>>::new();
    for batch in files.chunks(500) {
        let output = Command::new("ctags")
            .args(["--output-format=json", "--fields=NFKn", "--extras=-{anonymous}", "--sort=no", "-f", "-"])
            .arg(format!("--language-force={}", language.name()))
            .args(batch.iter().map(|file| &file.path))
            .output()
            .context("cannot run ctags: install universal-ctags")?;
        ensure!(output.status.success(), "ctags failed: {}", output.stderr.as_bstr());
        for line in output.stdout.lines() {
            let tag: serde_json::Value = serde_json::from_slice(line)?;
            let field = |name: &str| tag[name].as_str().unwrap_or_default();
            // ctags calls a Python method a member.
            let is_compared =
                KINDS.contains(&field("kind")) || field("kind") == "member" && language.name() == "Python";
            if is_compared && !field("name").starts_with("__anon") {
                let line = tag["line"].as_u64().unwrap_or_default() as u32;
                tags.entry(field("path").into())
                    .or_default()
                    .push(Tag { line, name: field("name").replace(' ', "") });
            }
        }
    }
    tags.values_mut().for_each(|tags| tags.sort());
    Ok(tags)
}

#[derive(Default)]
struct Tally {
    prints: bool,
    theirs: usize,
    found: usize,
    /// ctags named the macro, as in `TEST(Suite, Name) {`, and we named its argument.
    macros: usize,
    ours: usize,
    confirmed: usize,
}

impl Tally {
    fn add(&mut self, extractor: Extractor, file: &File, symbols: &[Symbol], theirs: &[Tag]) {
        use Kind::{Class, Constructor, Enum, Function, Interface, Method, Struct, TypeAlias};
        let is_compared = |it: &&Symbol| {
            matches!(it.kind, Function | Method | Constructor | Class | Struct | Interface | Enum | TypeAlias)
        };
        let tag = |it: &Symbol| Tag {
            line: it.line,
            name: file.text[it.name.start as usize..it.name.end as usize].to_str_lossy().replace(' ', ""),
        };
        let mut ours: Vec<_> = symbols.iter().filter(is_compared).map(tag).collect();
        ours.sort();
        let on_line = |tags: &[Tag], line| tags.binary_search_by_key(&line, |it| it.line).is_ok();
        let is_macro = |tag: &Tag| !tag.name.contains(|it: char| it.is_ascii_lowercase());
        let report = |what, tag: &Tag| {
            if self.prints {
                println!("{extractor:?} {what} {}:{} {}", file.path.display(), tag.line, tag.name);
            }
        };
        self.theirs += theirs.len();
        for tag in theirs {
            if ours.binary_search(tag).is_ok() {
                self.found += 1;
            } else if is_macro(tag) && on_line(&ours, tag.line) {
                self.macros += 1;
            } else {
                report("missed", tag);
            }
        }
        for tag in symbols.iter().filter(is_compared).filter(|it| !it.is_declaration).map(tag) {
            self.ours += 1;
            if theirs.binary_search(&tag).is_ok() {
                self.confirmed += 1;
            } else if !on_line(theirs, tag.line) {
                report("extra", &tag);
            }
        }
    }

    fn cells(&self) -> String {
        let percent = |part, whole| {
            if whole == 0 { String::new() } else { format!("{:.1}%", 100.0 * part as f64 / whole as f64) }
        };
        let (found, with_macros) =
            (percent(self.found, self.theirs), percent(self.found + self.macros, self.theirs));
        format!("{} | {found} | {with_macros} | {} |", self.theirs, percent(self.confirmed, self.ours))
    }
}
