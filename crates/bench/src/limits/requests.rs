//! Small requests that ask for a great deal, and a client that sends one.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use serde_json::{Value, json};

use super::files::Awkward;

/// One request to one index.
pub struct Case {
    pub name: &'static str,
    /// `None` for the index of code.
    pub file: Option<Awkward>,
    pub request: String,
    pub is_read: bool,
}

/// How a request ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Whole,
    /// Refused or partial, with the name of a limit.
    Limited,
    /// Still coming when the client left.
    Left,
    Failed,
}

pub fn cases() -> Vec<Case> {
    use Awkward::*;
    let filters = String::from_iter((140..200).map(|count| format!(r" -file:\w{{{count}}}")));
    let zoekt = |query: &str| post("/api/search", &json!({ "Q": query }));
    let mcp = |arguments: Value| {
        let call = json!({ "name": "grep", "arguments": arguments });
        post("/mcp", &json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call }))
    };
    let read = |name, file, request| Case { name, file, request, is_read: true };
    let unread = |name, file, request| Case { name, file, request, is_read: false };
    vec![
        read("60 large filters", None, get("search", &format!("err{filters}"))),
        read("2 large filters", None, get("search", r"err -file:\w{140} -file:\w{141}")),
        read("a slow filter", None, get("search", "err file:(.?[a-z]?){900}#")),
        read("a slow regex", None, get("search", "/([a-z]?.?){900}[a-q].{99}#/")),
        read("a slow regex, grep", None, get("grep", "([a-z]?.?){900}[a-q].{99}[#@]")),
        read("a slow regex, Zoekt", None, zoekt("([a-z]?.?){900}[a-q].{99}[#@]")),
        unread("grep `.`, unread", None, get("grep", ".")),
        unread("grep `e`, unread", None, get("grep", "e")),
        unread("Zoekt `.`, unread", None, zoekt(".")),
        read("Zoekt `.`", None, zoekt(".")),
        read("Zoekt `e`", None, zoekt("e")),
        read("grep `\\d`", Some(Log), get("grep", r"\d")),
        read("MCP grep `\\d`", Some(Log), mcp(json!({ "query": r"\d" }))),
        read("Zoekt `\\d`", Some(Log), zoekt(r"\d")),
        read("grep `.`", Some(JsonLine), get("grep", ".")),
        unread("grep `.`, unread", Some(JsonLine), get("grep", ".")),
        read("MCP grep `.`", Some(JsonLine), mcp(json!({ "query": "." }))),
        read("three words", Some(LongJsonLine), get("search", "customer payment failed")),
        read("a name", Some(LongJsonLine), get("search", "lineItem")),
        read("references", Some(JsonLine), get("references", "lineItem").replace("?q=", "?name=")),
        unread(
            "the file, unread",
            Some(LongJsonLine),
            get("raw", "data.json").replace("?q=", "?repo=source&path="),
        ),
        read("search `a`", Some(Names), get("search", "a")),
        read("search `a`", Some(ManyNames), get("search", "a")),
        read("complete `a`", Some(ManyNames), get("suggest", "a")),
    ]
}

/// In HTTP/1.0, so that a reply is plain bytes up to the connection's end.
pub fn get(route: &str, query: &str) -> String {
    let escaped = String::from_iter(query.bytes().map(|byte| format!("%{byte:02x}")));
    format!("GET /api/v1/{route}?q={escaped} HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
}

pub fn post(path: &str, body: &Value) -> String {
    let (body, types) =
        (body.to_string(), "Content-Type: application/json\r\nAccept: application/json, text/event-stream");
    format!(
        "POST {path} HTTP/1.0\r\nHost: 127.0.0.1\r\n{types}\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

/// Leaves after `patience`, whether or not it reads meanwhile.
pub fn send(address: &str, request: &str, is_read: bool, patience: Duration) -> io::Result<Outcome> {
    let (mut stream, started) = (TcpStream::connect(address)?, Instant::now());
    stream.write_all(request.as_bytes())?;
    if !is_read {
        std::thread::sleep(patience);
        return Ok(Outcome::Left);
    }
    // A reply's status is at its beginning, and its warnings at one end or the other.
    const KEPT: usize = 8 << 10;
    let (mut ends, mut buffer) = (Vec::new(), vec![0; 1 << 20]);
    while let Some(left) = patience.checked_sub(started.elapsed()) {
        stream.set_read_timeout(Some(left + Duration::from_millis(1)))?;
        match stream.read(&mut buffer) {
            Ok(0) => return Ok(judge(&ends)),
            Ok(length) => ends.extend_from_slice(&buffer[..length]),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
            Err(error) => return Err(error),
        }
        if ends.len() > 2 * KEPT {
            ends.drain(KEPT..ends.len() - KEPT);
        }
    }
    Ok(Outcome::Left)
}

fn judge(reply: &[u8]) -> Outcome {
    const LIMITS: [&str; 6] = [
        "--memory-limit",
        "ran out of time",
        "its limit of",
        "more than 24 MB",
        "only those are marked",
        "not being read",
    ];
    match LIMITS.iter().any(|limit| reply.contains_str(limit)) {
        true => Outcome::Limited,
        false if reply.get(9..12) == Some(b"200") && !reply.contains_str(r#""isError":true"#) => {
            Outcome::Whole
        }
        false => Outcome::Failed,
    }
}
