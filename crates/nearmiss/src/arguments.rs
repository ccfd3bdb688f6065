//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand};

pub const EXAMPLES: &str = "\
Code search that forgives typos, and a much faster ripgrep.

Examples:
  nearmiss adPod                        find addPod, add_pod and their kin in this folder
  nearmiss                              search as you type, with a preview
  nearmiss pod add new lang:go          words in any order, in Go files
  nearmiss grep -n 'fn \\w+_pod'         exactly what ripgrep would print
  nearmiss --index DIR add ~/src/*      index many folders
  nearmiss --index DIR search adPod     and search them all";

const INDEX_VARIABLE: &str = "NEARMISS_INDEX";
pub const SERVER_VARIABLE: &str = "NEARMISS_SERVER";
const CONFIG_VARIABLE: &str = "NEARMISS_CONFIG";

#[derive(Parser)]
#[command(name = "nearmiss", version, about = EXAMPLES, arg_required_else_help = true)]
#[command(override_usage = "nearmiss [--index DIR] QUERY...\n       nearmiss [--index DIR] COMMAND ...")]
pub struct Arguments {
    /// Use the index in this folder or at s3://BUCKET/PREFIX, not the working folder's or your default one
    #[arg(long, value_name = "DIR", env = INDEX_VARIABLE, value_parser = clap::builder::OsStringValueParser::new())]
    index: Option<OsString>,
    /// Take the index and its sources from this file; by default from ./nearmiss.toml, if there is one
    #[arg(long, value_name = "FILE", env = CONFIG_VARIABLE, global = true, value_parser = clap::builder::OsStringValueParser::new())]
    config: Option<OsString>,
    /// Ask the nearmiss server at this address: for search, grep, def and refs
    #[arg(long, value_name = "URL", env = SERVER_VARIABLE, value_parser = clap::builder::OsStringValueParser::new())]
    server: Option<OsString>,
    /// Search your default index, not the working folder
    #[arg(long, global = true)]
    pub all: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find code, best first, forgiving typos (the default command)
    Search(SearchArguments),
    /// Find every match of a regex, with ripgrep's flags and output
    #[command(disable_help_flag = true)]
    Grep {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Show where a name is defined, forgiving typos
    Def(crate::commands::NavigateArguments),
    /// Show where a name is used, forgiving typos
    Refs(crate::commands::NavigateArguments),
    /// Serve the web interface and the HTTP API
    Serve(crate::commands::ServeArguments),
    /// Serve a coding agent over standard input and output, by the Model Context Protocol
    Mcp {
        /// The folder to search and watch, in place of the working folder
        folder: Option<PathBuf>,
    },
    /// Make, list and revoke the API tokens of a server
    #[command(subcommand)]
    Token(crate::commands::TokenCommand),
    /// Index sources
    Add(AddArguments),
    /// Bring sources up to date, or with --nats have a cluster's workers do it
    Sync {
        /// The sources to sync; all of them if none is named
        names: Vec<String>,
        #[command(flatten)]
        symbols: SymbolArguments,
        #[command(flatten)]
        cluster: Box<crate::commands::NatsArguments>,
    },
    /// Take a source out of the index
    Remove { name: String },
    /// List the sources
    List {
        #[arg(long)]
        json: bool,
    },
    /// Show the index's size, and each source's last sync and left-out files
    Status {
        /// List every file that is left out, with the reason
        #[arg(long)]
        left_out: bool,
    },
    /// Read the whole index and check it for damage
    Verify {
        /// Make damaged parts again from their sources
        #[arg(long)]
        repair: bool,
    },
    /// Merge the index as far as it goes, leaving no deleted text on disk
    Compact,
    /// Copy the index, with its tokens, to a folder or to s3://BUCKET/PREFIX
    Copy {
        /// Where to; it must hold no index
        // A flag, so that the query `copy tree` writes nothing.
        #[arg(long = "to", value_name = "TARGET")]
        target: PathBuf,
    },
    /// Show how the index is divided for a cluster, or divide it anew
    Partition {
        /// The new number of partitions
        count: Option<u32>,
    },
    /// Search and index as a member of a cluster
    Worker(crate::commands::WorkerArguments),
    /// Bring the working folder's private index up to date, and wait for it
    Index {
        /// Also parse the files with tree-sitter, for more exact definitions
        #[arg(long)]
        parse: bool,
        /// Started by a search: give way to any other indexer
        #[arg(long, hide = true)]
        background: bool,
    },
    /// Keep the working folder's index current as files change; with --index, its folder sources
    Watch {
        /// Use at most this many of the system's watches; a folder that needs more is walked
        #[arg(long, value_name = "N")]
        max_watches: Option<usize>,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    ManPages { folder: PathBuf },
    /// No command and no query, on a terminal
    #[command(skip)]
    Interactive,
}

#[derive(Args)]
pub struct SearchArguments {
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print path:line:column:text for each matching line, for editors
    #[arg(long, conflicts_with = "json")]
    pub vimgrep: bool,
    /// Show why each hit scored as it did
    #[arg(long)]
    pub explain: bool,
    /// How many files to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub limit: usize,
    /// How many files to skip
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub offset: usize,
    /// Put `--` before a query that begins with two hyphens
    #[arg(required = true)]
    pub query: Vec<OsString>,
}

#[derive(Args, Default)]
pub struct AddArguments {
    /// Folders, git URLs, bare repositories, or owners on a code host: github:ORG, gitlab:GROUP, gitea:https://HOST/ORG
    #[arg(required = true, value_name = "SOURCE")]
    pub sources: Vec<OsString>,
    /// What results call the source; by default the last part of its path
    #[arg(long)]
    pub name: Option<String>,
    /// Also index files that .gitignore and its kin exclude
    #[arg(long)]
    pub no_ignore: bool,
    /// Also index hidden files
    #[arg(long)]
    pub hidden: bool,
    /// Also index the branches and tags that match; '*' for all
    #[arg(long = "branch", value_name = "GLOB")]
    pub branches: Vec<String>,
    /// Take only the host's repositories that match
    #[arg(long, value_name = "GLOB")]
    pub include: Vec<String>,
    /// Leave out the host's repositories that match
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Leave out the host's forks
    #[arg(long)]
    pub no_forks: bool,
    /// Leave out the host's archived repositories
    #[arg(long)]
    pub no_archived: bool,
    /// The environment variable that holds the access token
    #[arg(long, value_name = "NAME")]
    pub token_env: Option<String>,
    /// The file that holds the access token
    #[arg(long, value_name = "FILE", conflicts_with = "token_env")]
    pub token_file: Option<PathBuf>,
    #[command(flatten)]
    pub symbols: SymbolArguments,
}

#[derive(Args, Clone, Copy, Default)]
pub struct SymbolArguments {
    /// Return once exact and typo search work; the next sync finds the definitions
    #[arg(long)]
    pub defer_symbols: bool,
    /// Find definitions with the quick line rules only; the next sync parses the files
    #[arg(long, conflicts_with = "defer_symbols")]
    pub defer_parsing: bool,
}

impl Arguments {
    /// An empty name is no name, so that `NEARMISS_INDEX=` switches the variable off.
    pub fn index(&self) -> Option<PathBuf> {
        self.index.as_ref().filter(|name| !name.is_empty()).map(PathBuf::from)
    }

    pub fn server(&self) -> Option<String> {
        self.server.as_ref().filter(|url| !url.is_empty()).map(|url| url.to_string_lossy().into_owned())
    }

    pub fn config(&self) -> Option<PathBuf> {
        self.config.as_ref().filter(|name| !name.is_empty()).map(PathBuf::from)
    }
}

/// Exits after printing help, or a mistake in the arguments.
pub fn parse() -> Arguments {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    if crate::terminal::messages::called_as_rg() {
        return Arguments {
            index: None,
            config: None,
            server: None,
            all: false,
            command: Command::Grep { arguments: words.split_off(1) },
        };
    }
    let (mut index, mut all, mut at) = (std::env::var_os(INDEX_VARIABLE), false, 1);
    let (mut config, mut server) = (std::env::var_os(CONFIG_VARIABLE), std::env::var_os(SERVER_VARIABLE));
    while let Some(word) = words.get(at).map(|word| word.to_string_lossy()) {
        match (&*word, word.strip_prefix("--index=")) {
            ("--all", _) => all = true,
            (_, Some(value)) => index = Some(value.into()),
            ("--index", _) => {
                at += 1;
                index = words.get(at).cloned();
            }
            ("--config", _) => {
                at += 1;
                config = words.get(at).cloned();
            }
            (word, _) if word.starts_with("--config=") => config = Some(word["--config=".len()..].into()),
            ("--server", _) => {
                at += 1;
                server = words.get(at).cloned();
            }
            (word, _) if word.starts_with("--server=") => server = Some(word["--server=".len()..].into()),
            // Its arguments are ripgrep's, `--` included, and it has no time to lose.
            ("grep", _) => {
                return Arguments {
                    index,
                    config,
                    server,
                    all,
                    command: Command::Grep { arguments: words.split_off(at + 1) },
                };
            }
            ("-h" | "--help" | "-V" | "--version" | "help", _) => break,
            (word, _) => {
                if word != "search" && Arguments::command().find_subcommand(word).is_none() {
                    words.insert(at, "search".into());
                }
                if words[at] == "search" {
                    let arguments = words.split_off(at + 1);
                    words.extend(set_query_apart(arguments));
                }
                break;
            }
        }
        at += 1;
    }
    if at == words.len() && crate::interactive::is_possible() {
        return Arguments { index, config, server, all, command: Command::Interactive };
    }
    Arguments::try_parse_from(&words).unwrap_or_else(|error| refuse(&error, &words[at.min(words.len())..]))
}

/// Plain words that begin with a command's name may have been meant as a query.
fn refuse(error: &clap::Error, command: &[OsString]) -> ! {
    let _ = error.print();
    let is_plain =
        |word: &OsString| word.to_str().is_some_and(|word| word.chars().all(char::is_alphanumeric));
    if error.use_stderr() && command.len() > 1 && command.iter().all(is_plain) {
        eprintln!("To search for these words: nearmiss search {}", command.join(" ".as_ref()).display());
    }
    std::process::exit(error.exit_code())
}

/// Moves a search's query behind `--`, so that `-is:test` is not taken for flags. A word with two
/// hyphens stays a flag, so that a mistyped one is refused rather than searched for.
fn set_query_apart(arguments: Vec<OsString>) -> Vec<OsString> {
    let (mut flags, mut query, mut rest) = (Vec::new(), vec![OsString::from("--")], arguments.into_iter());
    while let Some(word) = rest.next() {
        match word.to_str() {
            Some("--") => query.extend(&mut rest),
            Some("--limit" | "--offset") => flags.extend([word].into_iter().chain(rest.next())),
            Some(flag) if flag == "-h" || flag.starts_with("--") && !flag.contains(' ') => flags.push(word),
            _ => query.push(word),
        }
    }
    [flags, query].concat()
}
