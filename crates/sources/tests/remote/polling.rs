//! Remotes with many refs, and partial clones.

use std::fs::File;
use std::time::SystemTime;

use nearmiss_sources::git::{Error, Mirror, Remote};
use nearmiss_testkit::Edit::Write;
use nearmiss_testkit::{BareRepository, Flavour, Listed, MockHost, git};
use tempfile::TempDir;

use crate::contents;

#[test]
fn a_poll_leaves_out_the_refs_of_many_pull_requests() {
    let (host, clone) = (MockHost::start(Flavour::GitHub), TempDir::new().unwrap());
    let repository = host.add(Listed::new(1, "tool"));
    let commit = repository.commit("main", &[Write("a", "one")]);
    let refs: String = (0..300).map(|number| format!("{commit} refs/pull/{number}/head\n")).collect();
    std::fs::write(repository.path.join("packed-refs"), refs).unwrap();
    // Gives the files, and whether all refs were asked for.
    let poll = || {
        let mirror = Mirror::update(clone.path(), &Remote::new(host.clone_url("tool"))).unwrap();
        let mut bodies = host.server.take_requests().into_iter().map(|it| String::from_utf8(it.body));
        let asks_for_all = |body: String| body.contains("command=ls-refs") && !body.contains("ref-prefix");
        (contents(&mirror).concat(), bodies.any(|body| body.is_ok_and(asks_for_all)))
    };
    assert_eq!(poll(), ("a=one@main".into(), true));
    repository.commit("main", &[Write("a", "two")]);
    assert_eq!([poll(), poll()], [0, 1].map(|_| ("a=two@main".into(), false)));

    repository.git(&["branch", "-m", "main", "trunk"]);
    assert_eq!(poll(), ("a=two@trunk".into(), true));
    repository.commit("next", &[Write("a", "three")]);
    repository.set_default_branch("next");
    let memory = File::options().write(true).open(clone.path().join("nearmiss-default-branch")).unwrap();
    memory.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!([poll(), poll()], [true, false].map(|asks_for_all| ("a=three@next".into(), asks_for_all)));
}

#[test]
fn a_partial_clone_is_not_called_corrupt() {
    let folder = TempDir::new().unwrap();
    let origin = BareRepository::create(folder.path().join("origin"));
    origin.commit("main", &[Write("src/a", "text")]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    for (name, filter) in [("blobless", "--filter=blob:none"), ("treeless", "--filter=tree:0")] {
        git(folder.path(), &["clone", "--bare", filter, &origin.file_url(), name], b"");
        let path = folder.path().join(name);
        let mirror =
            Mirror::update(&folder.path().join("unused"), &Remote::new(path.to_str().unwrap())).unwrap();
        // Git reports a missing blob or fails on it, depending on its version.
        let message = match mirror.files(mirror.revisions()) {
            Ok(_) => contents(&mirror).concat(),
            Err(error @ Error::PartialClone(_)) => error.to_string(),
            Err(error) => panic!("{error}"),
        };
        assert!(message.contains("partial clone") && message.contains("--refetch --no-filter"), "{message}");
        git(&path, &["fetch", "--refetch", "--no-filter", "origin", "main"], b"");
        assert_eq!(contents(&mirror), ["src/a=text@main"]);
    }
}
