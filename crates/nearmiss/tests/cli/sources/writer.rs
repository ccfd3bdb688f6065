//! A writer that is held between its steps, killed there, short of space, or not alone.

use std::fs;
use std::io::{BufRead, BufReader, Write as _};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use nearmiss_testkit::Edit::Write;

use super::{Scene, code, files_under, rows};
use crate::scratch::{NEARMISS, Run};

/// Calls `may_go_on` at each of the command's steps, and kills it if told no. Says whether it finished.
fn step_through(scene: &Scene, args: &[&str], mut may_go_on: impl FnMut(&str) -> bool) -> bool {
    let mut command = scene.command(args);
    command
        .env("NEARMISS_STEP_BY_STEP", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    for step in BufReader::new(child.stdout.take().unwrap()).lines() {
        if !may_go_on(&step.unwrap()) {
            child.kill().unwrap();
            break;
        }
        writeln!(child.stdin.as_ref().unwrap()).unwrap();
    }
    let status = child.wait().unwrap();
    assert!(status.code().is_none_or(|code| code == 0), "{status}");
    status.success()
}

/// Runs `work` while another thread keeps searching, and gives each answer to `check`.
fn while_searching(scene: &Scene, check: impl Fn(Vec<String>) + Sync, work: impl FnOnce() + Send) {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Relaxed) {
                check(scene.grep("OLD|NEW"));
            }
        });
        let worked = scope.spawn(work).join();
        is_done.store(true, Relaxed);
        worked.unwrap();
    });
}

#[test]
fn edits_during_indexing_do_no_harm() {
    let scene = Scene::new();
    let [_, unread] = ["read", "unread"].map(|name| scene.scratch.write(name, "OLD"));
    assert!(step_through(&scene, &["add", "."], |step| {
        match step {
            "edit begun" => fs::remove_file(&unread).unwrap(),
            "text read" => drop(scene.scratch.write("read", "NEW")),
            _ => {}
        }
        true
    }));
    assert_eq!(scene.grep("."), ["tree/read:OLD"]);
    scene.succeed(&["sync"]);
    assert_eq!(scene.grep("."), ["tree/read:NEW"]);
    scene.assert_equals_fresh(&["."]);
}

#[test]
fn a_kill_at_any_step_leaves_the_old_state_or_the_new() {
    let (mut steps, mut has_finished) = (Vec::new(), false);
    while !has_finished {
        let scene = Scene::new();
        let repository = scene.repository("tool");
        let kept = code(0, 1);
        repository.commit(
            "main",
            &[Write("a.c", "OLD a"), Write("b.c", &(code(1, 9) + "OLD b")), Write("c.c", &kept)],
        );
        scene.succeed(&["add", "tool.git"]);
        repository.commit("main", &[Write("a.c", "NEW a"), Write("b.c", "NEW b")]);
        let [old, new] =
            ["OLD", "NEW"].map(|word| [format!("tool/a.c:{word} a"), format!("tool/b.c:{word} b")]);
        let mut reached: Vec<String> = Vec::new();
        while_searching(
            &scene,
            |found| assert!(found == old || found == new, "{found:?}"),
            || {
                has_finished = step_through(&scene, &["sync"], |step| {
                    reached.push(step.to_owned());
                    reached.len() <= steps.len()
                });
            },
        );
        let is_published = reached.iter().any(|step| step == "manifest published");
        assert_eq!(scene.grep("OLD|NEW"), if is_published { new.clone() } else { old }, "{reached:?}");
        scene.succeed(&["verify"]);
        scene.succeed(&["sync"]);
        assert_eq!(rows(&scene.index).len(), 3);
        assert_eq!(scene.grep("OLD|NEW"), new);
        // The lock, a manifest and its spare, a table, and one merged segment with its symbols.
        assert_eq!(files_under(&scene.index).len(), 6, "{reached:?}");
        steps = reached;
    }
    assert!(steps.iter().any(|step| step == "merge begun"), "{steps:?}");
}

#[test]
fn a_full_disk_leaves_the_index_whole_and_no_litter() {
    let scene = Scene::new();
    scene.scratch.write("a.c", "OLD");
    scene.succeed(&["add", "."]);
    let files = files_under(&scene.index);
    scene.scratch.write("a.c", code(1, 40_000) + "NEW");
    for blocks in ["0", "1", "20", "400", "1500"] {
        // With the signal ignored, a write past the limit fails as it would on a full disk.
        let mut limited = scene.scratch.command("sh");
        limited.args(["-c", r#"trap '' XFSZ; ulimit -f "$0"; exec "$@""#, blocks, NEARMISS, "--index"]);
        limited.arg(&scene.index).arg("sync").run().assert_fails_with("File too large");
        assert_eq!(scene.grep("OLD|NEW"), ["tree/a.c:OLD"]);
        assert_eq!(files_under(&scene.index), files);
    }
    scene.succeed(&["sync"]);
    scene.assert_equals_fresh(&["."]);
}

#[test]
fn a_second_writer_waits_and_neither_is_lost() {
    let scene = Scene::new();
    for path in ["first/a", "first/b", "second/a", "second/b", "base/a"] {
        scene.scratch.write(path, "NEW");
    }
    scene.succeed(&["add", "base"]);
    while_searching(
        &scene,
        |found| assert_eq!(found.len() % 2, 1, "{found:?}"),
        || {
            let mut second = None;
            assert!(step_through(&scene, &["add", "first"], |_| {
                second.get_or_insert_with(|| {
                    let mut child = scene.command(&["add", "second"]).stderr(Stdio::piped()).spawn().unwrap();
                    let note =
                        BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
                    assert!(note.contains("waiting for another nearmiss"), "{note}");
                    child
                });
                true
            }));
            assert!(second.unwrap().wait().unwrap().success());
        },
    );
    scene.assert_equals_fresh(&["base", "first", "second"]);
}
