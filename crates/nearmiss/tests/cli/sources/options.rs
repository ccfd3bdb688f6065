//! What a source remembers of how it was added: its options, and the links in its path.

use std::fs;
use std::os::unix::fs::symlink;

use bstr::ByteSlice;
use nearmiss_index::Directory;
use nearmiss_index::write::{Options, Writer};
use nearmiss_testkit::Edit::Write;
use nearmiss_testkit::{Flavour, Listed, MockHost};

use super::Scene;

#[test]
fn adding_a_folder_again_keeps_its_options_unless_they_are_reset() {
    let scene = Scene::new();
    scene.scratch.write("app/.hidden", "common");
    scene.scratch.write("app/plain", "common");
    scene.succeed(&["add", "app", "--hidden"]);
    assert!(scene.succeed(&["add", "app"]).stderr.contains_str("it keeps --hidden"));
    nearmiss::Index::open(&scene.index).unwrap().add(scene.scratch.tree().join("app")).unwrap();
    assert_eq!(scene.source("app")["files"], 2);
    assert!(scene.succeed(&["add", "app", "--reset"]).stderr.contains_str("were --hidden and are now none"));
    assert_eq!(scene.source("app")["files"], 1);
}

#[test]
fn a_host_s_exclusions_add_up_and_need_no_confirmation() {
    let (scene, host) = (Scene::new(), MockHost::start(Flavour::GitHub));
    for (id, name) in (1..).zip(["kept", "secret", "old-1", "old-2", "old-3"]) {
        host.add(Listed::new(id, name)).commit("main", &[Write("file", "common")]);
    }
    scene.succeed(&["add", &host.selector(), "--exclude", "secret"]);
    let stated = scene.succeed(&["add", &host.selector(), "--exclude", "old-*"]).stderr;
    assert!(stated.contains_str("are now --exclude secret --exclude 'old-*'"), "{stated}");
    assert_eq!(scene.grep("."), ["acme/kept/file:common"]);
}

#[test]
fn a_link_is_followed_anew_by_each_sync() {
    let scene = Scene::new();
    let link = scene.scratch.tree().join("current");
    for (release, text) in [("v1", "OLD"), ("v2", "NEW")] {
        scene.scratch.write(format!("{release}/src/file"), text);
        scene.repository(&format!("{release}/tool")).commit("main", &[Write("file", text)]);
        scene.scratch.write(format!("{release}/.ignore"), "tool.git");
    }
    symlink("v1", &link).unwrap();
    scene.succeed(&["add", "current/", "current/src", "current/tool.git"]);
    fs::remove_file(&link).and_then(|()| symlink("v2", &link)).unwrap();
    scene.succeed(&["sync"]);
    assert_eq!(scene.grep("OLD|NEW"), ["current/src/file:NEW", "src/file:NEW", "tool/file:NEW"]);
    // Another path to the same folder is the same source.
    assert!(scene.succeed(&["add", "v2/src"]).stderr.contains_str("its location is now"));
}

#[test]
fn a_source_that_the_first_release_declared_through_a_link_follows_it() {
    let scene = Scene::new();
    ["v1", "v2"].iter().for_each(|release| drop(scene.scratch.write(format!("{release}/file"), release)));
    scene.succeed(&["add", "v1", "--name", "app"]);
    // That release stored the link's target, and not the file that declared it.
    let mut writer =
        Writer::lock(&Directory::new(&scene.index), Options::default(), || true).unwrap().unwrap();
    let catalog =
        writer.snapshot().catalog().replace(r#""last_success""#, r#""is_declared":true,"last_success""#);
    writer.publish_catalog(catalog).unwrap();
    drop(writer);
    symlink("v2", scene.scratch.tree().join("current")).unwrap();
    scene.scratch.write("my.toml", "[[source]]\nlocation = 'current'\nname = 'app'\n");
    scene.succeed(&["--config", "my.toml", "sync"]);
    assert_eq!(scene.grep("v"), ["app/file:v2"]);
}
