//! Definitions are made once, in slices, and outlive merges.

use std::time::Instant;

use nearmiss_engine::Coordinator;
use nearmiss_index::sidecar::Pass;
use nearmiss_index::sidecar::build_next;
use nearmiss_index::write::{Options, Progress};
use nearmiss_search::{Access, Place};
use nearmiss_sources::sync::{build_sidecars, pending_sidecars};

use crate::fixture::{Fixture, search};

#[test]
fn an_interrupted_phase_hides_no_text_and_resumes_where_it_stopped() {
    let fixture = Fixture::new(Options::default());
    fixture.write("repo/first.py", "def first_one(): pass\n");
    fixture.sync(false);
    fixture.write("repo/second.py", "def second_one(): pass\n");
    // The merge carries the first file's symbols into a segment in which the second has none yet.
    let merged = fixture.sync_text(true);
    assert_eq!((merged.parts().count(), pending_sidecars(&merged, Pass::Quick).unwrap()), (1, 23));

    let progress = Progress::default();
    let cut_short =
        build_next(merged.parts().next().unwrap(), Pass::Quick, Instant::now(), &progress).unwrap();
    fixture.writer().publish_sidecar(&cut_short.unwrap()).unwrap();
    let is_defined = |name| search(fixture.writer().snapshot(), name, 1).hits[0].definition;
    assert_eq!((is_defined("first_one"), is_defined("second_one")), (true, false));

    build_sidecars(&fixture.directory(), Pass::Quick, &Options::default(), &progress).unwrap();
    assert_eq!(
        (is_defined("first_one"), is_defined("second_one"), progress.report().done_bytes),
        (true, true, 23)
    );
}

#[test]
fn a_reader_s_path_counts_without_its_repository() {
    let files = ["app/a.go", "app/app/z.go", "lib/z.go"]
        .map(|path| format!("=== {path}\nfunc Open() {{}}\n// {path}\n"));
    let snapshot = Fixture::index(&files.concat());
    let first = |path, sees_all: bool| {
        let may_see = |name: &str| sees_all || name == "app";
        let coordinator =
            Coordinator::new(&snapshot, Access { may_see: Some(&may_see), ..Access::default() }, None);
        let found = coordinator.definitions("Open", 1, Place { path, ..Place::default() }.into()).unwrap();
        format!("{}/{}", found.definitions[0].location.repo, found.definitions[0].location.path)
    };
    assert_eq!(first("app/z.go", false), "app/app/z.go");
    assert_eq!(first("app/app/z.go", false), "app/app/z.go");
    assert_eq!(first("lib/z.go", true), "lib/z.go");
    assert_eq!(first("z.go", true), "app/a.go");
}

#[test]
fn a_component_is_defined_by_the_name_of_its_file() {
    let snapshot = Fixture::index(
        "=== app/tab-bar.vue\n<template/>\n=== app/NavMenu/index.svelte\n<template/>\n\
         === app/TabBar.stories.svelte\n<TabBar/>\n=== app/Home.astro\n<TabBar/><NavMenu/><template/>\n",
    );
    let defined = |name| {
        let found = Coordinator::new(&snapshot, Access::default(), None).definitions(
            name,
            9,
            Place::default().into(),
        );
        Vec::from_iter(found.unwrap().definitions.into_iter().map(|it| (it.location.path, it.symbol.line)))
    };
    for (name, path) in [("TabBar", "tab-bar.vue"), ("nav-menu", "NavMenu/index.svelte")] {
        assert_eq!(defined(name), [(path.to_owned(), 1)]);
        let first = &search(&snapshot, name, 9).hits[0];
        assert_eq!((first.path.as_str(), first.definition), (path, true));
    }
    assert_eq!(defined("home"), []);
}
