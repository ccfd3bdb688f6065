//! The parts of the benchmark, each of which prints a section of Markdown.

mod cold;
mod indexing;
mod lines;
mod pages;
mod processes;
mod scale;

use std::process::ExitCode;

use anyhow::{Context, Result};

use self::pages::Pages;
use crate::peers::chart;
use crate::peers::corpus::{Corpus, warm_index};
use crate::peers::options::{Options, Part};
use crate::peers::queries::{self, Query};
use crate::peers::report::Comparison;
use crate::peers::servers::Servers;
use crate::peers::tools::{Tool, Tools};

pub fn run(options: &Options) -> Result<ExitCode> {
    let queries = queries::load(options.queries.as_deref(), &options.classes)?;
    let corpus = Corpus::new(&options.folder, options.setting)?;
    let temporary = tempfile::tempdir()?;
    let tools = Tools::new(options, &corpus, options.work.as_deref().unwrap_or(temporary.path()))?;
    let mut comparisons = Vec::new();
    let mut show = |comparison: Comparison| {
        println!("{}", comparison.markdown(options.detail));
        comparisons.push(comparison);
    };

    let builds = indexing::build_all(&tools, options)?;
    if options.wants(Part::Index) {
        println!("{}", indexing::report(&tools, &builds, options));
    }
    if options.wants(Part::Process) {
        // Indexing may have pushed some of the text out of the page cache.
        if tools.has(Tool::Ripgrep) || tools.has(Tool::Csearch) {
            corpus.warm();
        }
        show(processes::measure(&tools, &queries)?);
    }
    let wants_pages = [Part::Page, Part::Memory, Part::Load].into_iter().any(|part| options.wants(part));
    if wants_pages || options.wants(Part::Lines) {
        options.zoekt_index.as_deref().map(warm_index);
        warm_index(&tools.index(Tool::Nearmiss));
        let servers = Servers::start(&tools, options)?;
        if wants_pages {
            let (pages, comparison) = Pages::measure(&servers, &queries)?;
            if options.wants(Part::Page) {
                show(comparison);
                println!("{}", pages.floor()?);
            }
            if options.wants(Part::Memory) {
                println!("{}", pages.memory(options.zoekt_pid));
            }
            if options.wants(Part::Load) {
                println!("{}", pages.load(options.load_time)?);
            }
        }
        if options.wants(Part::Lines) {
            show(lines::measure(&servers, &tools, &queries)?);
        }
    }
    let rare: Vec<&Query> = queries.iter().filter(|query| query.class == "rare_ident").collect();
    if options.wants(Part::Scale) {
        println!("{}", scale::measure(&tools, &builds, &rare, options.reuse)?);
    }
    if options.wants(Part::Cold) && !rare.is_empty() {
        println!("{}", cold::measure(&tools, &rare)?);
    }

    if let Some(path) = &options.chart {
        std::fs::write(path, chart::svg(&comparisons)).with_context(|| path.display().to_string())?;
    }
    let is_wrong = comparisons.iter().flat_map(|it| &it.rows).any(|row| row.difference.is_some());
    Ok(ExitCode::from(u8::from(is_wrong)))
}
