//! The tools. The comments on their arguments' fields are what an agent reads.

mod commits;
mod grep;
mod lenient;
mod navigate;
mod place;
mod read;
mod repos;
mod search;

use std::sync::Arc;

use nearmiss_engine::{Need, Reader};
use nearmiss_search::{has_regex, is_history_query, paths_named_in};
use rmcp::handler::server::common::schema_for_type;
use rmcp::model::{self, JsonObject, ToolAnnotations};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::grep::Grep;
use self::navigate::Name;
use self::read::ReadFile;
use self::repos::ListRepos;
use self::search::Search;
use super::reply::{DEFAULT_CHARS, MAX_CHARS, MIN_CHARS, Reply};
use crate::caller::Caller;
use crate::error::ApiError;

/// Every tool, in the order in which clients list them.
pub static ALL: [Tool; 6] = [
    Tool {
        name: "search",
        description: "Finds code, best first, with definitions before uses. Forgives typos, case and naming \
            style, so guess. Takes a name (addPod, Server.Shutdown), keywords or a question, a log or error \
            line as printed, a path or stack frame, \"exact text\" or a /regex/. With type:commit it \
            searches commit messages, and with type:diff added and removed lines; add author:, before:, after:.",
        is_scan: false,
        is_exhaustive: false,
        schema: schema_for_type::<Search>,
        parse: |arguments| bind(arguments, Search::answer),
    },
    Tool {
        name: "grep",
        description: "Finds every line that matches a regex, as ripgrep does, in order of path. Corrects \
            nothing: use search if you are unsure of a spelling.",
        is_scan: true,
        is_exhaustive: true,
        schema: schema_for_type::<Grep>,
        parse: |arguments| bind(arguments, Grep::answer),
    },
    Tool {
        name: "read_file",
        description: "Reads numbered lines of a file, or lists a folder.",
        is_scan: false,
        is_exhaustive: false,
        schema: schema_for_type::<ReadFile>,
        parse: |arguments| bind(arguments, ReadFile::answer),
    },
    Tool {
        name: "find_definition",
        description: "Finds where a name is defined, and the lines that it spans. Forgives typos.",
        is_scan: false,
        is_exhaustive: false,
        schema: schema_for_type::<Name>,
        parse: |arguments| bind(arguments, navigate::definitions),
    },
    Tool {
        name: "find_references",
        description: "Finds where a name stands as a whole word, comments and strings included. Forgives typos.",
        is_scan: false,
        is_exhaustive: true,
        schema: schema_for_type::<Name>,
        parse: |arguments| bind(arguments, navigate::references),
    },
    Tool {
        name: "list_repos",
        description: "Lists the repositories, with their sizes and how fresh they are.",
        is_scan: false,
        is_exhaustive: false,
        schema: schema_for_type::<ListRepos>,
        parse: |arguments| bind(arguments, ListRepos::answer),
    },
];

/// An argument of every tool.
const BUDGET: &str = "max_chars";

type Answered = Result<(), ApiError>;
type Work = Box<dyn FnOnce(&Reader, &mut Reply) -> Answered + Send>;
type Parsed = Result<Work, serde_path_to_error::Error<serde_json::Error>>;

/// A tool, and what its work needs of the server.
pub struct Tool {
    name: &'static str,
    description: &'static str,
    is_scan: bool,
    /// The answer promises every match.
    is_exhaustive: bool,
    schema: fn() -> Arc<JsonObject>,
    parse: fn(Value) -> Parsed,
}

/// The tool of this name. The error lists the names.
pub fn named(name: &str) -> Result<&'static Tool, String> {
    ALL.iter().find(|tool| tool.name == name).ok_or_else(|| {
        format!("there is no such tool; use one of {}", ALL.each_ref().map(|tool| tool.name).join(", "))
    })
}

impl Tool {
    /// The tool as clients list it.
    pub fn describe(&self) -> model::Tool {
        model::Tool::new(self.name, self.description, self.input_schema())
            .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
    }

    fn input_schema(&self) -> JsonObject {
        let mut schema = Arc::unwrap_or_clone((self.schema)());
        schema.retain(|key, _| key != "title" && key != "$schema");
        schema["properties"][BUDGET] =
            json!({"type": "integer", "default": DEFAULT_CHARS, "minimum": MIN_CHARS, "maximum": MAX_CHARS});
        schema
    }

    /// Runs the tool, and returns its text.
    pub async fn call(&self, caller: Caller, mut arguments: JsonObject) -> Result<String, ApiError> {
        lenient::conform(&mut arguments, &self.input_schema()["properties"]);
        let mut reply = Reply::new(arguments.remove(BUDGET).map_or(Ok(DEFAULT_CHARS), budget)?);
        let text = |key| arguments.get(key).and_then(Value::as_str);
        let query = ["query", "name", "symbol"].into_iter().find_map(text).unwrap_or_default();
        let caller = caller.costly_if(has_regex(query));
        let mut need =
            Need { is_exhaustive: self.is_exhaustive, ..Need::of_path(text("path").unwrap_or_default()) };
        if !self.is_scan {
            need.paths.extend(paths_named_in(query));
        }
        need.is_history = self.name == "search" && is_history_query(query);
        let answer = (self.parse)(arguments.into()).map_err(|error| self.misuse(error))?;
        let work = move |reader: &Reader| {
            if let Reader::Local { coordinator: None, caveat: Some(caveat) } = reader {
                return Err(ApiError::index_unavailable(format_args!("{caveat}; repeat the call later")));
            }
            answer(reader, &mut reply)?;
            Ok(reply.finish())
        };
        caller.wait_for_folder().await;
        if self.is_scan {
            caller.scan(need, work).await?.finish().await
        } else {
            caller.read(need, work).await
        }
    }

    fn misuse(&self, fault: impl std::fmt::Display) -> ApiError {
        let schema = (self.schema)();
        let names = schema["properties"].as_object().into_iter().flat_map(|all| all.keys());
        let names: Vec<&str> = names.map(String::as_str).chain([BUDGET]).collect();
        ApiError::bad_parameter(format_args!("{fault}. {} takes: {}", self.name, names.join(", ")))
    }
}

fn bind<A: DeserializeOwned + Send + 'static>(
    arguments: Value,
    answer: fn(&A, &Reader, &mut Reply) -> Answered,
) -> Parsed {
    let arguments = serde_path_to_error::deserialize(arguments)?;
    Ok(Box::new(move |reader, reply| answer(&arguments, reader, reply)))
}

fn budget(given: Value) -> Result<usize, ApiError> {
    let chars = serde_json::from_value(given).ok().filter(|chars| (MIN_CHARS..=MAX_CHARS).contains(chars));
    chars.ok_or_else(|| {
        ApiError::bad_parameter(format_args!("{BUDGET}: give a number from {MIN_CHARS} to {MAX_CHARS}"))
    })
}
