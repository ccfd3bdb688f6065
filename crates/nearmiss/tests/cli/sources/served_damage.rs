//! Files that are damaged under a running server.

use std::fs;
use std::path::Path;

use bstr::ByteSlice;
use fastrand::Rng;
use nearmiss_testkit::wait_until;
use serde_json::{Value, json};

use super::{Scene, code, files_under};
use crate::serve::Serving;

const ROUTES: [&str; 8] = [
    "search?q=adPod",
    "grep?q=common_1|addPod",
    "definitions?name=addPod",
    "references?name=addPod",
    "paths?q=cache",
    "tree?repo=tree",
    "raw?repo=tree&path=cache.c",
    "symbols?repo=tree&path=cache.c",
];

type Reply = (u16, String);

fn scene() -> Scene {
    let scene = Scene::new();
    scene.scratch.write("cache.c", code(1, 20) + "int addPod(void) {}\n");
    scene.scratch.write("other.c", code(2, 300));
    scene
}

/// A status of 0 is a connection that broke.
fn ask(serving: &Serving) -> Vec<Reply> {
    let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
    let post = |route: &str, body: Value| {
        let request = agent.post(serving.url.clone() + route).content_type("application/json");
        request.header("accept", "application/json, text/event-stream").send(body.to_string())
    };
    let tool = json!({"name": "search", "arguments": {"query": "addPod"}});
    let mcp = post("mcp", json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}));
    let zoekt = post("api/list", json!({"Q": "addPod"}));
    let replies = ROUTES
        .iter()
        .map(|route| agent.get(format!("{}api/v1/{route}", serving.url).replace('|', "%7C")).call());
    let read = |reply: Result<ureq::http::Response<ureq::Body>, _>| {
        let mut reply = reply.ok()?;
        Some((reply.status().as_u16(), reply.body_mut().read_to_string().ok()?))
    };
    replies.chain([mcp, zoekt]).map(|reply| read(reply).unwrap_or_default()).collect()
}

#[track_caller]
fn assert_right_or_partial(replies: &[Reply], right: &[Reply]) {
    for (reply @ (status, body), right) in replies.iter().zip(right) {
        let is_cut_off = body.starts_with(r#"{"type":"file""#) && !body.contains(r#"{"type":"done""#);
        let owns_up =
            *status == 503 || body.contains("is damaged") || body.contains(r#""Crashes":1"#) || is_cut_off;
        assert!(reply == right || owns_up, "{reply:?}");
    }
}

/// Changes a file in place, as no writer would. What it returns undoes that.
fn damage(folder: &Path, kind: &str, change: impl FnOnce(&fs::File, &[u8])) -> Box<dyn FnOnce()> {
    let path = files_under(folder).into_iter().find(|path| path.extension() == Some(kind.as_ref())).unwrap();
    let (whole, file) = (fs::read(&path).unwrap(), fs::File::options().write(true).open(&path).unwrap());
    change(&file, &whole);
    Box::new(move || write_at(&file, &whole, 0))
}

fn write_at(file: &fs::File, bytes: &[u8], at: usize) {
    std::os::unix::fs::FileExt::write_all_at(file, bytes, at as u64).unwrap();
}

fn rename_a_path(file: &fs::File, whole: &[u8]) {
    write_at(file, b"b", whole.find("cache.c").unwrap());
}

#[test]
fn damage_to_pages_that_were_checked_already_is_noticed() {
    let (scene, mut random) = (scene(), Rng::with_seed(1));
    scene.succeed(&["add", ".", "--defer-parsing"]);
    let serving =
        Serving::start(&scene.scratch, &["--index", scene.index.to_str().unwrap(), "serve", "--no-sync"]);
    let right = ask(&serving);
    assert!(right.iter().all(|(status, _)| *status == 200), "{right:?}");
    for round in 0..24 {
        let kind = ["table", "segment", "symbols"][round % 3];
        let undo = damage(&scene.index, kind, |file, whole| match (round, random.usize(..whole.len())) {
            (0, _) => rename_a_path(file, whole),
            (1..7, at) => file.set_len(at as u64).unwrap(),
            (_, at) => write_at(file, &[whole[at] ^ 1 << random.u8(..8)], at),
        });
        assert_right_or_partial(&ask(&serving), &right);
        undo();
        wait_until(|| ask(&serving) == right);
    }
}

#[test]
fn a_server_repairs_the_index_that_it_syncs() {
    let scene = scene();
    scene.succeed(&["add", "."]);
    let serving = Serving::start(&scene.scratch, &["--index", scene.index.to_str().unwrap(), "serve"]);
    let right = ask(&serving);
    let _ = damage(&scene.index, "segment", |file, whole| write_at(file, &[!whole[9]], 9));
    wait_until(|| {
        let replies = ask(&serving);
        replies[..ROUTES.len()] == right[..ROUTES.len()] && scene.run(&["verify"]).status == 0
    });
}

#[test]
fn a_server_mends_its_private_index() {
    let scene = scene();
    let cache = scene.scratch.home().join(".cache");
    let right = ask(&Serving::start(&scene.scratch, &["serve"]));
    let _ = damage(&cache, "segment", |file, whole| write_at(file, &[!whole[9]], 9));
    let serving = Serving::start(&scene.scratch, &["serve"]);
    assert_eq!(ask(&serving), right);
    let _ = damage(&cache, "table", rename_a_path);
    assert_eq!(ask(&serving), right);
    let _ = damage(&cache, "segment", |file, _| file.set_len(0).unwrap());
    assert_eq!(ask(&serving), right);
}
