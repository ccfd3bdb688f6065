//! Measures a cluster on loopback beside one machine, on the same index and queries.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};

use anyhow::{Context, Result, bail, ensure};
use lexopt::prelude::*;
use nearmiss_testkit::{Nats, NatsOptions};
use serde_json::Value;

use crate::process::{self, counter, median};
use crate::servers::{Call, Client};

const HELP: &str = "\
Usage: nearmiss-bench cluster INDEX QUERIES [--partitions 1,4,8] [--rounds N] [--nearmiss PATH]

For each number of partitions, starts nats-server, a search worker for each partition and a server, and
compares them with one machine. QUERIES has a JSON object a line, each with a \"query\". INDEX is not
changed: its files are linked into a scratch folder beside it. Linux only.

  --partitions LIST  the numbers of partitions to measure (default: 1,4,8)
  --rounds N         how often each query is timed, after one untimed round (default: 5)
  --nearmiss PATH    the binary to time (default: the one beside this program)
";

/// About this many of the queries are also given to grep, as plain text.
const GREPS: usize = 60;
/// The unit of a process's times in `/proc`.
const TICK_MILLISECONDS: f64 = 10.0;

struct Bench {
    nearmiss: PathBuf,
    index: PathBuf,
    queries: Vec<String>,
    rounds: usize,
    client: Client,
}

/// It is killed when dropped.
struct Member {
    child: Child,
    first_line: String,
}

pub fn run(mut parser: lexopt::Parser) -> Result<ExitCode> {
    let (mut paths, mut counts, mut rounds) = (Vec::<PathBuf>::new(), vec![1, 4, 8], 5);
    let mut nearmiss = std::env::current_exe()?.with_file_name("nearmiss");
    while let Some(arg) = parser.next()? {
        match arg {
            Long("nearmiss") => nearmiss = parser.value()?.into(),
            Long("rounds") => rounds = parser.value()?.parse()?,
            Long("partitions") => {
                counts =
                    parser.value()?.parse_with(|list| list.split(',').map(str::parse::<u32>).collect())?
            }
            Short('h') | Long("help") => {
                print!("{HELP}");
                return Ok(ExitCode::SUCCESS);
            }
            Value(path) => paths.push(path.into()),
            _ => bail!("{}; --help lists the options", arg.unexpected()),
        }
    }
    let [index, queries] = &paths[..] else { bail!("name an index and a file of queries; --help says more") };
    let queries = read_queries(queries).with_context(|| queries.display().to_string())?;
    ensure!(rounds > 0 && !queries.is_empty(), "there must be a query and a round");
    let index = index.canonicalize().with_context(|| index.display().to_string())?;
    let scratch = tempfile::tempdir_in(index.parent().context("the index has no folder around it")?)?;
    for folder in ["data", "manifests"] {
        link_files(&index.join(folder), &scratch.path().join(folder))
            .with_context(|| format!("{} is not an index", index.display()))?;
    }
    let bench = Bench { nearmiss, index: scratch.path().to_owned(), queries, rounds, client: Client::new() };
    let (nats, mut all_agree) = (Nats::start(NatsOptions::default()), true);
    for count in counts {
        all_agree &= bench.measure(&nats, count)?;
    }
    Ok(ExitCode::from(u8::from(!all_agree)))
}

fn read_queries(path: &Path) -> Result<Vec<String>> {
    let text = fs::read_to_string(path)?;
    let lines = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter::<Value>();
    lines.map(|line| Ok(line?["query"].as_str().context("a line has no \"query\"")?.to_owned())).collect()
}

fn link_files(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        fs::hard_link(from.join(&name), to.join(&name))?;
    }
    Ok(())
}

impl Bench {
    /// Prints a report, and says whether every answer was one machine's.
    fn measure(&self, nats: &Nats, count: u32) -> Result<bool> {
        let spread = process::run(&mut self.command(&["partition", &count.to_string()]))?.output()?;
        let spread = String::from_utf8(spread)?;
        let serve = ["serve", "--no-sync", "--listen", "127.0.0.1:0", "--time-limit", "10m"];
        let worker = |partition: u32| {
            self.start(&[
                "worker",
                "--role",
                "search",
                "--nats",
                &nats.url,
                "--partition",
                &partition.to_string(),
            ])
        };
        let mut members =
            vec![self.start(&serve)?, self.start(&[&serve[..], &["--nats", &nats.url]].concat())?];
        for partition in 0..count {
            members.push(worker(partition)?);
        }
        let servers = [&members[0], &members[1]];
        let search = |query: &str| self.ask_both(servers, "search", [("q", query), ("limit", "10")]);
        let grep = |query: &str| {
            self.ask_both(servers, "grep", [("q", query.lines().next().unwrap_or(query)), ("regex", "false")])
        };
        let searches = self.count_equal("search", self.queries.iter(), search)?;

        let before = members.iter().map(Member::cpu_milliseconds).collect::<Result<Vec<_>>>()?;
        let mut times = Vec::new();
        for query in &self.queries {
            let rounds = (0..self.rounds).map(|_| search(query)).collect::<Result<Vec<_>>>()?;
            times.push([0, 1].map(|side| {
                1000.0 * median(rounds.iter().map(|both| both[side].0).collect()).unwrap_or_default()
            }));
        }
        let sizes = spread.lines().filter_map(|line| line.split(['\t', ';']).nth(1));
        let workers = sizes.enumerate().map(|(at, size)| (format!("worker {at}"), size));
        let names = ["one machine", "server"].map(|name| (name.to_owned(), "")).into_iter().chain(workers);
        let mut table = "| Process | Disk | Memory | CPU a query |\n|---|---:|---:|---:|\n".to_owned();
        for (((name, size), member), before) in names.zip(&members).zip(before) {
            let cpu = (member.cpu_milliseconds()? - before) / (self.rounds * self.queries.len()) as f64;
            let memory = counter(&member.child.id().to_string(), "status", "VmRSS:").unwrap_or_default()
                as f64
                * 1.024e-3;
            table += &format!("| {name} | {size} | {memory:.0} MB | {cpu:.2} ms |\n");
        }
        let greps =
            self.count_equal("grep", self.queries.iter().step_by(self.queries.len().div_ceil(GREPS)), grep)?;

        let median_of = |of: fn(&[f64; 2]) -> f64| median(times.iter().map(of).collect()).unwrap_or_default();
        println!("Partitions: {count}");
        println!(
            "Whole replies with the first ten hits are equal for {} of {} queries.",
            searches.0, searches.1
        );
        println!("Grep's lines are equal for {} of {}.", greps.0, greps.1);
        println!(
            "Median: {:.2} ms on one machine, {:.2} ms on the cluster; the median query takes {:.2} ms longer.\n\n{table}",
            median_of(|both| both[0]),
            median_of(|both| both[1]),
            median_of(|both| both[1] - both[0])
        );
        Ok(searches.0 == searches.1 && greps.0 == greps.1)
    }

    /// For how many of the queries both sides give the same reply, and of how many.
    fn count_equal<'q>(
        &self,
        kind: &str,
        queries: impl Iterator<Item = &'q String>,
        ask: impl Fn(&str) -> Result<[(f64, Vec<u8>); 2]>,
    ) -> Result<(usize, usize)> {
        let (mut equal, mut all) = (0, 0);
        for query in queries {
            let [(_, alone), (_, divided)] = ask(query)?;
            (equal, all) = (equal + usize::from(alone == divided), all + 1);
            if alone != divided {
                eprintln!("the replies to {kind} {query:?} differ");
            }
        }
        Ok((equal, all))
    }

    /// Each server's seconds and reply.
    fn ask_both(
        &self,
        servers: [&Member; 2],
        route: &str,
        parameters: [(&'static str, &str); 2],
    ) -> Result<[(f64, Vec<u8>); 2]> {
        let [alone, divided] = servers.map(|server| {
            let parameters = parameters.map(|(name, value)| (name, value.to_owned())).into();
            self.client.once(&Call::Get { url: format!("{}api/v1/{route}", server.first_line), parameters })
        });
        Ok([alone?, divided?])
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.nearmiss);
        command.arg("--index").arg(&self.index).args(args);
        command
    }

    fn start(&self, args: &[&str]) -> Result<Member> {
        let child = self.command(args).args(["--log-level", "warn"]).stdout(Stdio::piped()).spawn()?;
        let mut member = Member { child, first_line: String::new() };
        let mut lines = BufReader::new(member.child.stdout.take().context("it has no output")?).lines();
        member.first_line = lines.next().with_context(|| format!("nearmiss {} did not start", args[0]))??;
        Ok(member)
    }
}

impl Member {
    fn cpu_milliseconds(&self) -> Result<f64> {
        const USER_TIME_FIELD: usize = 11;
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id()))?;
        let times = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(USER_TIME_FIELD).take(2);
        Ok(TICK_MILLISECONDS * times.map(str::parse::<f64>).sum::<Result<f64, _>>()?)
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
