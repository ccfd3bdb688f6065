//! A server whose requests ask for more than its memory limit. `scripts/bench limits` has these at full size.

use std::io::{BufRead, BufReader, Read};

use serde_json::{Value, json};

use crate::scratch::{Run, Scratch};
use crate::serve::Serving;

const LOG_LINES: usize = 120_000;

/// With 32 MiB for requests: a log whose matches take more than that, and a line that does.
fn serving(scratch: &Scratch) -> Serving {
    let line = |number| format!("{number:020} {}\n", ["done", "ünknown"][usize::from(number == 70_000)]);
    scratch.write("app/cache.go", "package cache\n\nfunc addPod() {}\n");
    scratch.write("app/jobs.log", String::from_iter((0..LOG_LINES).map(line)));
    scratch.write("app/long.json", "{\"lineItem\":\"x\"},".repeat(900_000));
    scratch.write("app/wide.json", format!("{}\"rareItem\"{0}", "[[],[]],".repeat(400_000)));
    assert_eq!(scratch.nearmiss(&["--index", "index", "add", "app"]).run().status, 0);
    Serving::start(
        scratch,
        &["--index", "index", "serve", "--no-sync", "--memory-limit", "32", "--time-limit", "100s"],
    )
}

fn agent() -> ureq::Agent {
    // Compressed, these replies would fit in a socket's buffers.
    ureq::Agent::config_builder().http_status_as_error(false).accept_encoding("identity").build().into()
}

fn open(serving: &Serving, route: &str) -> (u16, impl Read + use<>) {
    let reply = agent().get(format!("{}api/v1/{route}", serving.url)).call().unwrap();
    (reply.status().as_u16(), reply.into_body().into_reader())
}

fn lines_of(body: impl Read) -> Vec<Value> {
    BufReader::new(body).lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect()
}

fn post(serving: &Serving, path: &str, body: Value) -> (u16, String) {
    let request = agent().post(format!("{}{path}", serving.url)).content_type("application/json");
    let mut reply =
        request.header("accept", "application/json, text/event-stream").send(body.to_string()).unwrap();
    (reply.status().as_u16(), reply.body_mut().read_to_string().unwrap())
}

#[test]
fn what_is_over_the_memory_limit_is_streamed_cut_or_refused_by_name() {
    let scratch = Scratch::new();
    let serving = serving(&scratch);
    let get = |route: &str| lines_of(open(&serving, route).1);
    let warnings = |answer: &Value| answer["warnings"].to_string();

    let log = get("grep?q=0%2B&path=jobs.log");
    assert_eq!((log.len(), log[0]["lines"].as_array().unwrap().len()), (2, LOG_LINES));
    assert_eq!(
        [&log[0]["is_verbatim"], &log[1]["complete"], &log[1]["files"]],
        [&json!(true), &json!(true), &json!(1)]
    );
    let count = json!({ "name": "grep", "arguments": { "query": "\\d", "output_mode": "count", "path": "jobs.log" } });
    let (_, counted) =
        post(&serving, "mcp", json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": count }));
    assert!(
        counted.contains("120000 lines in 1 file") && counted.matches("120000 lines").count() == 2,
        "{counted}"
    );

    let wide = get("grep?q=rareItem");
    let (line, mark) = (&wide[0]["lines"][0], &wide[0]["lines"][0]["matches"][0]);
    let [start, end] = ["start", "end"].map(|it| mark[it].as_u64().unwrap() as usize);
    assert_eq!(
        (&line["text"].as_str().unwrap()[start..end], &wide[0]["is_verbatim"]),
        ("rareItem", &json!(false))
    );
    assert!(warnings(&wide[1]).contains("app/wide.json is not all here") && wide[1]["complete"] == false);

    for route in ["grep?q=lineItem", "search?q=lineItem", "references?name=lineItem"] {
        let answer = get(route).pop().unwrap();
        assert!(warnings(&answer).contains("32 MiB for requests (--memory-limit)"), "{route}: {answer}");
    }
    for route in ["raw?repo=app&path=long.json", "search?q=/%5Cw%7B150%7D/", "grep?q=%5Cw%7B150%7D"] {
        let (status, body) = open(&serving, route);
        assert_eq!((status, &lines_of(body)[0]["error"]["code"]), (503, &json!("memory_limit")), "{route}");
    }
    let (status, refusal) = post(&serving, "api/search", json!({ "Q": "\\d file:log" }));
    assert!(status == 503 && refusal.contains("--memory-limit"), "{status}");

    // All of it has been given back.
    assert_eq!(open(&serving, "raw?repo=app&path=wide.json").0, 200);
    assert_eq!(get("search?q=addPod")[0]["complete"], true);
}

#[test]
fn a_grep_that_is_not_read_gives_its_place_to_one_that_waits() {
    let scratch = Scratch::new();
    scratch.write("app/cache.go", "func addPod() {}\n");
    scratch.write("app/jobs.log", format!("{}\n", "hay ".repeat(250)).repeat(40_000));
    assert_eq!(scratch.nearmiss(&["--index", "index", "add", "app"]).run().status, 0);
    let serving = Serving::start(&scratch, &["--index", "index", "serve", "--no-sync"]);
    let stalled = Vec::from_iter((0..16).map(|_| open(&serving, "grep?q=%5Ehay").1));

    assert_eq!(post(&serving, "api/search", json!({ "Q": "addPod" })).0, 200);
    nearmiss_testkit::wait_until(|| open(&serving, "grep?q=addPod").0 == 200);
    let cut = stalled.into_iter().map(lines_of).find(|lines| lines[1]["complete"] == false).unwrap();
    assert!(cut[1]["warnings"].to_string().contains("not being read") && cut[0]["path"] == "jobs.log");
    assert_eq!(cut[1]["lines"], cut[0]["lines"].as_array().unwrap().len());
}
