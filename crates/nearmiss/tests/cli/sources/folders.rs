//! Folders as sources.

use bstr::ByteSlice;

use super::Scene;
use crate::awkward::{self, TEXT_SEARCHES};
use crate::scratch::Run;

#[test]
fn searches_of_the_index_equal_ripgrep() {
    let scene = Scene::within(awkward::tree());
    // Searches that would read binary files say that they are partial, so those files go.
    for binary in ["early.bin", "packed.gz"] {
        std::fs::remove_file(scene.scratch.tree().join(binary)).unwrap();
    }
    scene.succeed(&["add", "."]);
    awkward::compare(
        TEXT_SEARCHES,
        |args| scene.run(&[&["grep"], args, &["tree"]].concat()),
        |args| scene.scratch.ripgrep(args).arg("tree").current_dir(scene.scratch.tree().join("..")).run(),
    );
}

#[test]
fn every_file_is_indexed_or_listed_with_its_reason() {
    let scene = Scene::within(awkward::tree());
    scene.succeed(&["add", "."]);
    let left_out = scene.succeed(&["status", "--left-out"]).stdout;
    for line in [".hidden\thidden", "ignored.log\tignored", "early.bin\tbinary", "link.rs\ta symbolic link"] {
        assert!(left_out.contains_str(format!("tree/{line}\n")), "{line} is not in {left_out}");
    }
    let indexed = scene.succeed(&["grep", "--files"]).stdout;
    for path in scene.scratch.ripgrep(&["--files", "-uu"]).run().stdout.lines() {
        let path = [b"tree/", path].concat();
        let covers = |line: &[u8]| {
            let rest = path.strip_prefix(line.split_str("\t").next().unwrap());
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(b"/"))
        };
        assert_eq!(
            indexed.lines().chain(left_out.lines()).filter(|line| covers(line)).count(),
            1,
            "{}",
            path.as_bstr()
        );
    }
    scene.run(&["grep", "-a", "needle"]).stderr.find("the answer is partial").unwrap();
}
