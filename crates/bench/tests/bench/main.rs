//! Short versions of the long runs, on the `nearmiss` that a test build of the workspace leaves beside
//! the benchmark.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

const BENCH: &str = env!("CARGO_BIN_EXE_nearmiss-bench");
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().expect("run the tests with --workspace");
    let [report, complaints] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{report}{complaints}");
    report
}

#[test]
fn kills_lose_nothing_and_damage_is_never_silent() {
    let report = succeed(Command::new(BENCH).args(["faults", FOLDER, "--kills=15", "--corruptions=20"]));
    assert!(
        report.contains(" 15  writers killed") && report.contains(" 2  repairs that succeeded"),
        "{report}"
    );
}

#[test]
fn clients_get_right_answers_while_sources_sync() {
    let work = tempfile::tempdir().unwrap();
    let (index, nearmiss) = (work.path().join("index"), Path::new(BENCH).with_file_name("nearmiss"));
    succeed(Command::new(nearmiss).arg("--index").arg(&index).args(["add", FOLDER]));
    let report = succeed(Command::new(BENCH).arg("soak").arg(index).args(["--seconds=3", "--clients=8"]));
    assert!(report.contains("right answers"), "{report}");
}
