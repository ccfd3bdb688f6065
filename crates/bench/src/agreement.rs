//! Whether nearmiss and a Zoekt with the same sources give the same replies.

use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use lexopt::prelude::*;
use serde_json::{Value, json};

use crate::harness::client::{Call, Client};

const HELP: &str = "\
Usage: nearmiss-bench zoekt NEARMISS_ADDRESS ZOEKT_ADDRESS [QUERIES]

Sends each query, one on each line of the file QUERIES (default: a built-in list), to both servers:
for lines and for chunks, with and without context, and to /api/list. It compares files, branches,
checksums, ranges and text, but not scores, order, languages or symbols' descriptions, and passes over
the files whose content Zoekt has skipped.

Exit status: 0 the same, 1 different, 2 error.
";

const BUILT_IN: &str = include_str!("../zoekt-queries.txt");
const IGNORED: [&str; 7] =
    ["BestLineMatch", "DebugScore", "Language", "RepositoryID", "RepositoryPriority", "Score", "SymbolInfo"];

/// By repository, path and branches; `None` if the query was refused.
type Files = Option<BTreeMap<String, Value>>;

pub fn run(mut parser: lexopt::Parser) -> Result<ExitCode> {
    let mut given = Vec::new();
    while let Some(arg) = parser.next()? {
        match arg {
            Value(value) if given.len() < 3 => given.push(value.string()?),
            Short('h') | Long("help") => {
                print!("{HELP}");
                return Ok(ExitCode::SUCCESS);
            }
            _ => bail!("{}; --help lists the options", arg.unexpected()),
        }
    }
    let [ours, theirs, path @ ..] = &given[..] else { bail!("give the addresses of nearmiss and of Zoekt") };
    let read = |path: &String| std::fs::read_to_string(path).with_context(|| path.clone());
    let queries = path.first().map_or(Ok(BUILT_IN.to_owned()), read)?;
    let queries = queries.trim_start_matches('\u{feff}').lines();
    let queries: Vec<_> = queries.filter(|line| !line.trim().is_empty() && !line.starts_with('#')).collect();

    let client = Client::new();
    let skipped = search(&client, theirs, r#"case:yes content:"\\ANOT-INDEXED: ""#, &json!({}))?;
    let skipped: BTreeSet<String> = skipped.unwrap_or_default().into_keys().collect();
    let (mut same, mut refused, mut file_count) = (0, 0, 0);
    for query in &queries {
        let mut difference = None;
        for (chunks, context) in [(false, 0), (false, 2), (true, 0), (true, 2)] {
            let options = json!({ "ChunkMatches": chunks, "NumContextLines": context });
            let [mut a, mut b] =
                [search(&client, ours, query, &options)?, search(&client, theirs, query, &options)?];
            a.iter_mut().chain(&mut b).for_each(|files| files.retain(|name, _| !skipped.contains(name)));
            difference = difference.or(describe(&a, &b).map(|text| format!("{options}: {text}")));
            if (chunks, context) == (false, 0) {
                file_count += b.as_ref().map_or(0, BTreeMap::len);
                refused += usize::from(a.is_none() && b.is_none());
            }
        }
        let (a, b) = (list(&client, ours, query)?, list(&client, theirs, query)?);
        match difference.or((a != b).then(|| format!("nearmiss lists {a:?}, and Zoekt {b:?}"))) {
            Some(difference) => println!("- `{query}` with {difference}"),
            None => same += 1,
        }
    }
    println!(
        "{same} of {} queries have the same replies; both servers refuse {refused} of those. Zoekt found \
         {file_count} files, and has skipped the content of {}.",
        queries.len(),
        skipped.len()
    );
    Ok(ExitCode::from(u8::from(same < queries.len())))
}

fn search(client: &Client, server: &str, query: &str, options: &Value) -> Result<Files> {
    let mut request = json!({ "Q": query, "Opts": options });
    request["Opts"]["ShardMaxMatchCount"] = json!(1 << 30);
    let Some(mut reply) = ask(client, server, "api/search", &request)? else { return Ok(None) };
    let result = &mut reply["Result"];
    ensure!(
        result["FilesSkipped"] == 0 && result["ShardsSkipped"] == 0,
        "{server} ran out of time on {query}"
    );
    let files = result["Files"].as_array_mut().map(std::mem::take).unwrap_or_default();
    let named = files.into_iter().map(|mut file| {
        normalize(&mut file);
        (format!("{} {} {}", file["Repository"], file["FileName"], file["Branches"]), file)
    });
    Ok(Some(named.collect()))
}

fn list(client: &Client, server: &str, query: &str) -> Result<BTreeSet<String>> {
    let reply = ask(client, server, "api/list", &json!({ "Q": query }))?.unwrap_or_default();
    let entries = reply["List"]["Repos"].as_array().into_iter().flatten();
    Ok(entries.filter_map(|entry| Some(entry["Repository"]["Name"].as_str()?.to_owned())).collect())
}

fn ask(client: &Client, server: &str, route: &str, request: &Value) -> Result<Option<Value>> {
    let (status, body) = client.send(&Call::post(server, route, request))?;
    (status == 200).then(|| serde_json::from_slice(&body).with_context(|| server.to_owned())).transpose()
}

/// Takes out what is ignored or empty, and puts matches in the order of the text.
fn normalize(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            let is_empty = |value: &Value| value.is_null() || value == "" || *value == json!([]);
            fields.retain(|name, value| !IGNORED.contains(&name.as_str()) && !is_empty(value));
            fields.values_mut().for_each(normalize);
        }
        Value::Array(items) => {
            items.iter_mut().for_each(normalize);
            items.sort_by_key(|item| {
                (item["LineStart"].as_u64(), item["ContentStart"]["ByteOffset"].as_u64())
            });
        }
        _ => {}
    }
}

fn describe(ours: &Files, theirs: &Files) -> Option<String> {
    let (ours, theirs) = match (ours, theirs) {
        (Some(ours), Some(theirs)) => (ours, theirs),
        (None, None) => return None,
        (None, _) => return Some("only nearmiss refuses it".to_owned()),
        (_, None) => return Some("only Zoekt refuses it".to_owned()),
    };
    let kinds: [(_, Vec<_>); 3] = [
        ("only in nearmiss", ours.keys().filter(|name| !theirs.contains_key(*name)).collect()),
        ("only in Zoekt", theirs.keys().filter(|name| !ours.contains_key(*name)).collect()),
        (
            "different",
            ours.keys().filter(|name| theirs.get(*name).is_some_and(|it| *it != ours[*name])).collect(),
        ),
    ];
    let parts = kinds
        .iter()
        .filter_map(|(kind, names)| Some(format!("{} {kind}, such as {}", names.len(), names.first()?)));
    let parts: Vec<_> = parts.collect();
    (!parts.is_empty()).then(|| format!("of Zoekt's {} files, {}", theirs.len(), parts.join("; ")))
}
