//! A missing, damaged or newer index.

use std::fs;
use std::path::PathBuf;

use bstr::ByteSlice;
use nearmiss_testkit::Edit::Write;

use super::{Scene, code, files_under, rows};

const SEARCHES: [&[&str]; 4] = [
    &["grep", "--sort=path", "-n", "common_1"],
    &["grep", "--sort=path", "-c", "."],
    &["grep", "--sort=path", "-F", "; }\u{20}"],
    &["status", "--left-out"],
];

/// A folder and a repository in one shard.
fn indexed() -> Scene {
    let scene = Scene::new();
    scene.scratch.write("notes/a.c", code(1, 400));
    scene.scratch.write("notes/b.bin", "\0");
    scene.repository("tool").commit("main", &[Write("a.c", &code(2, 400)), Write("b.c", "{ OLD; } NEW")]);
    scene.succeed(&["add", "notes", "tool.git"]);
    scene
}

fn file_of_kind(scene: &Scene, kind: &str) -> PathBuf {
    files_under(&scene.index)
        .into_iter()
        .find(|path| path.extension().is_some_and(|found| found == kind))
        .unwrap()
}

#[test]
fn a_damaged_file_gives_a_right_or_a_partial_answer_and_is_repaired() {
    let (scene, mut random) = (indexed(), fastrand::Rng::with_seed(21));
    let (answers, whole) = (SEARCHES.map(|search| scene.run(search)), rows(&scene.index));
    for round in 0..45 {
        let path = file_of_kind(&scene, ["segment", "table", "symbols"][round % 3]);
        let mut bytes = fs::read(&path).unwrap();
        let (at, is_flip) = (random.usize(..bytes.len()), round >= 12);
        match round {
            0..3 => fs::remove_file(&path).unwrap(),
            3..6 => fs::write(&path, "").unwrap(),
            6..12 => fs::write(&path, &bytes[..at]).unwrap(),
            _ => {
                bytes[at] ^= 1 << random.u8(..8);
                fs::write(&path, bytes).unwrap();
            }
        }
        for (search, answer) in SEARCHES.iter().zip(&answers) {
            let ran = scene.run(search);
            if ran != *answer {
                ran.assert_fails_with("verify --repair");
            }
        }
        let verified = scene.run(&["verify"]);
        // A flip in the padding between the text and the sections harms nothing.
        if !is_flip || verified.status != 0 {
            verified.assert_fails_with("verify --repair");
        }
        scene.succeed(if is_flip { &["verify", "--repair"] } else { &["sync"] });
        scene.succeed(&["verify"]);
        assert_eq!(rows(&scene.index), whole, "{path:?} at {at}");
    }
}

#[test]
fn answers_stay_partial_until_a_lost_source_is_back_or_removed() {
    for kind in ["segment", "table"] {
        let scene = indexed();
        let (notes, away) = (scene.scratch.tree().join("notes"), scene.scratch.tree().join("away"));
        let lose = || {
            fs::remove_file(file_of_kind(&scene, kind)).unwrap();
            fs::rename(&notes, &away).unwrap();
            scene.run(&["sync"]).assert_fails_with("notes: cannot read");
            let ran = scene.run(&["grep", "OLD"]);
            ran.assert_fails_with("the answer is partial");
            assert!(ran.stdout.starts_with_str("tool/b.c"));
        };
        lose();
        fs::rename(&away, &notes).unwrap();
        scene.succeed(&["sync"]);
        scene.succeed(&["compact"]);
        scene.assert_equals_fresh(&["notes", "tool.git"]);
        lose();
        scene.succeed(&["remove", "notes"]);
        scene.assert_equals_fresh(&["tool.git"]);
    }
}

#[test]
fn either_copy_of_the_manifest_answers_and_mends_the_other() {
    let scene = indexed();
    let answers = SEARCHES.map(|search| scene.run(search));
    for (kind, is_flip) in [("manifest", true), ("manifest", false), ("spare", true), ("spare", false)] {
        let path = file_of_kind(&scene, kind);
        let mut bytes = fs::read(&path).unwrap();
        bytes[40] ^= 1;
        fs::write(path, if is_flip { &bytes[..] } else { b"" }).unwrap();
        assert_eq!(SEARCHES.map(|search| scene.run(search)), answers);
        scene.run(&["verify"]).assert_fails_with("verify --repair");
        scene.succeed(&["verify", "--repair"]);
    }
    fs::remove_file(file_of_kind(&scene, "spare")).unwrap();
    scene.run(&["verify"]).assert_fails_with("it is missing");
    scene.succeed(&["verify", "--repair"]);
    assert!(file_of_kind(&scene, "spare").exists());
}

#[test]
fn a_missing_damaged_or_newer_manifest_says_what_to_do_and_is_left_alone() {
    let (scene, mut random) = (indexed(), fastrand::Rng::with_seed(3));
    let (path, files) = (file_of_kind(&scene, "manifest"), files_under(&scene.index));
    let whole = fs::read(&path).unwrap();
    let assert_refused = |bytes: &[u8], message| {
        [&path, &path.with_extension("spare")].iter().for_each(|copy| fs::write(copy, bytes).unwrap());
        for args in ["grep OLD", "status", "list", "sync", "verify --repair", "add notes", "compact"] {
            scene.run(&args.split(' ').collect::<Vec<_>>()).assert_fails_with(message);
        }
        assert_eq!(files_under(&scene.index), files);
    };
    let version_at = "nearmiss-index ".len();
    for at in [0, version_at, random.usize(..whole.len()), random.usize(..whole.len())] {
        let mut flipped = whole.clone();
        flipped[at] ^= 2;
        assert_refused(&flipped, "add its sources again");
        assert_refused(&whole[..at], "add its sources again");
    }
    assert_refused(b"nearmiss-index 9999 00000000\nwhatever comes next", "upgrade nearmiss");
    fs::remove_dir_all(&scene.index).unwrap();
    for args in [&["grep", "OLD"][..], &["sync"], &["status"], &["remove", "tool"], &["verify"]] {
        scene.run(args).assert_fails_with("create one with");
    }
    assert!(!scene.index.exists());
}
