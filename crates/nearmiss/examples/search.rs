//! Indexes a folder or a git repository, and prints the best hits for a query.
//!
//! `cargo run -p nearmiss --example search -- INDEX SOURCE QUERY`

use nearmiss::Index;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, source, query] = &arguments[..] else { anyhow::bail!("usage: search INDEX SOURCE QUERY") };

    let index = Index::open(folder)?;
    index.add(source)?;
    let found = index.search(query, 0..5)?;
    for hit in &found.hits {
        let best = hit.lines.iter().find(|line| line.number == hit.line);
        // Paths and lines are the files' own text, so they are escaped on their way to a terminal.
        let text = best.map_or("", |line| line.text.trim()).escape_debug();
        println!("{}/{}:{}: {text}", hit.source, hit.path.escape_debug(), hit.line);
    }
    for warning in &found.warnings {
        eprintln!("the answer is partial: {warning}");
    }
    Ok(())
}
