//! What programs can rely on, as one fact a line: flags, JSON fields, routes and MCP tools.
//! A later release may add facts, but must keep them all and require nothing more.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use bstr::ByteSlice;
use serde_json::{Value, json};

use super::RELEASES;
use super::stored::{ask, build};
use crate::scratch::{Run, Scratch};
use crate::serve::Serving;

const REQUIRED: &str = " is required";

type Facts = BTreeSet<String>;

pub fn record(release: &Path) {
    let lines: String = facts().into_iter().map(|fact| fact + "\n").collect();
    fs::write(release.join("surface.txt"), lines).unwrap();
}

#[test]
fn everything_that_a_release_offered_is_still_there() {
    let now = facts();
    for release in RELEASES.iter() {
        let then: Facts =
            fs::read_to_string(release.join("surface.txt")).unwrap().lines().map(Into::into).collect();
        let lost: Vec<_> = then.difference(&now).filter(|fact| !fact.ends_with(REQUIRED)).collect();
        let was_there =
            |fact: &&String| fact.split_once(" takes ").is_some_and(|(call, _)| then.contains(call));
        let demanded: Vec<_> =
            now.difference(&then).filter(|fact| fact.ends_with(REQUIRED)).filter(was_there).collect();
        assert!(lost.is_empty() && demanded.is_empty(), "{release:?}: lost {lost:#?}, new {demanded:#?}");
    }
}

fn facts() -> Facts {
    let (scratch, mut facts) = (Scratch::new(), Facts::new());
    build(&scratch);
    add_flags(&scratch, &[], &mut facts);
    for args in [
        &["search", "--json", "drainWorkQeue"][..],
        &["list", "--json"],
        &["def", "--json", "step_1"],
        &["refs", "--json", "step_1"],
    ] {
        add_shape(
            &format!("json {} ", args[0]),
            &serde_json::from_slice(&ask(&scratch, args)).unwrap(),
            &mut facts,
        );
    }
    add_routes(&scratch, &mut facts);
    add_tools(&scratch, &mut facts);
    facts
}

fn add_flags(scratch: &Scratch, command: &[&str], facts: &mut Facts) {
    let help = scratch.nearmiss(&[command, &["--help"]].concat()).run().stdout.to_string();
    let name = [&["command"], command].concat().join(" ");
    for line in help.lines().map(str::trim_start).filter(|line| line.starts_with('-')) {
        let words = line.split("  ").next().unwrap().split([' ', ',', '(', ')', '=', '[']);
        let flags = words.filter(|word| word.len() > 1 && word.starts_with('-'));
        facts.extend(flags.map(|flag| format!("{name} {}", flag.trim_end_matches("..."))));
    }
    facts.insert(name);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for inner in listed.map_while(|line| line.split_whitespace().next()).filter(|inner| *inner != "help") {
        add_flags(scratch, &[command, &[inner]].concat(), facts);
    }
}

fn add_shape(path: &str, value: &Value, facts: &mut Facts) {
    let kind = match value {
        Value::Object(fields) => {
            return fields.iter().for_each(|(name, it)| add_shape(&format!("{path}.{name}"), it, facts));
        }
        Value::Array(items) => return items.iter().for_each(|it| add_shape(&format!("{path}[]"), it, facts)),
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    facts.insert(format!("{path}: {kind}"));
}

fn add_routes(scratch: &Scratch, facts: &mut Facts) {
    let serving = Serving::spawn(scratch, "notes", &["--index", "../index", "serve", "--no-sync"]);
    let mut reply = ureq::get(format!("{}api/v1/openapi.json", serving.url)).call().unwrap();
    let description: Value = serde_json::from_reader(reply.body_mut().as_reader()).unwrap();
    for (path, methods) in entries(&description["paths"]) {
        for (method, operation) in entries(methods) {
            let call = format!("route {method} {path}");
            for parameter in items(&operation["parameters"]) {
                let name = format!("{call} takes {}", parameter["name"].as_str().unwrap());
                add_schema(&name, &parameter["schema"], &description, facts);
                facts.extend((parameter["required"] == true).then(|| name + REQUIRED));
            }
            for (_, content) in entries(&operation["responses"]["200"]["content"]) {
                add_schema(&format!("{call} gives "), &content["schema"], &description, facts);
            }
            facts.insert(call);
        }
    }
}

fn add_tools(scratch: &Scratch, facts: &mut Facts) {
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
    ];
    let input = messages.map(|message| format!("{message}\n")).concat();
    let ran = scratch.nearmiss(&["--index", "index", "mcp"]).run_with_input(input.as_bytes());
    let listed: Value = serde_json::from_slice(ran.stdout.lines().next_back().unwrap()).unwrap();
    for tool in listed["result"]["tools"].as_array().unwrap() {
        let (call, schema) = (format!("tool {}", tool["name"].as_str().unwrap()), &tool["inputSchema"]);
        for (name, argument) in entries(&schema["properties"]) {
            add_schema(&format!("{call} takes {name}"), argument, schema, facts);
        }
        facts.extend(
            items(&schema["required"])
                .map(|name| format!("{call} takes {}{REQUIRED}", name.as_str().unwrap())),
        );
        facts.insert(call);
    }
}

/// References are followed, since a schema's name is no part of the contract.
fn add_schema(path: &str, schema: &Value, document: &Value, facts: &mut Facts) {
    if let Some(reference) = schema["$ref"].as_str() {
        return add_schema(path, document.pointer(&reference[1..]).unwrap(), document, facts);
    }
    let kinds = items(&schema["type"]).chain([&schema["type"]]).filter_map(Value::as_str);
    facts.extend(
        kinds
            .filter(|kind| !["null", "object", "array"].contains(kind))
            .map(|kind| format!("{path}: {kind}")),
    );
    facts.extend(items(&schema["enum"]).map(|value| format!("{path} may be {value}")));
    for part in ["oneOf", "anyOf", "allOf"].into_iter().flat_map(|key| items(&schema[key])) {
        add_schema(path, part, document, facts);
    }
    for (name, field) in entries(&schema["properties"]) {
        add_schema(&format!("{path}.{name}"), field, document, facts);
    }
    if schema["items"].is_object() {
        add_schema(&format!("{path}[]"), &schema["items"], document, facts);
    }
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
