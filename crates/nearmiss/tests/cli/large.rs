//! What a large working folder writes, and what it answers meanwhile.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use bstr::ByteSlice;
use nearmiss_testkit::wait_until;
use serde_json::Value;

use crate::scratch::{Run, Scratch};

impl Scratch {
    /// The data files of the one private index.
    fn stored(&self, kind: &str) -> BTreeSet<PathBuf> {
        let files = self.private_indexes().into_iter().flat_map(|index| fs::read_dir(index.join("data")));
        let paths = files.flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|it| it == kind)).collect()
    }

    fn search(&self, query: &str) -> Value {
        serde_json::from_slice(&self.nearmiss(&["search", "--json", query]).run().stdout).unwrap()
    }

    fn append(&self, path: &str, text: &str) {
        fs::File::options()
            .append(true)
            .open(self.tree().join(path))
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    }
}

fn module(number: usize) -> (String, String) {
    let text = format!("def handle_{number}(order):\n    return settle_order(order, {number})\n");
    (format!("pkg{}/module{number}.py", number % 30), text)
}

fn many_files() -> Scratch {
    let scratch = Scratch::new();
    (0..300).map(module).for_each(|(path, text)| _ = scratch.write(path, text));
    scratch.write(".ignore", "*.log\n");
    scratch.write("pkg3/.gitattributes", "*.py linguist-generated\n");
    scratch.write(".rgignore", "!.gitattributes\n");
    scratch.settle();
    scratch.index_privately("");
    assert_eq!(scratch.search("handle_7")["complete"], true);
    scratch
}

fn change_at_random(scratch: &Scratch, random: &mut fastrand::Rng) {
    let ((path, text), (other, _)) = (module(random.usize(..40)), module(random.usize(..40)));
    let defining = format!("def settle_order(order, fresh{}): ...\n", random.u8(..3));
    match random.u8(..9) {
        0 => _ = fs::remove_file(scratch.tree().join(path)),
        1 => _ = fs::rename(scratch.tree().join(&path), scratch.tree().join(path + ".txt")),
        2 => _ = scratch.write(other, text),
        3 => _ = scratch.write(path, text),
        4 => _ = scratch.write(path, "settle_order\0"),
        5 => {
            _ = scratch.write(
                ["aaa.py", "zzz/deep/new.py", "pkg3/new.py", "pkg1/x.log"][random.usize(..4)],
                defining,
            )
        }
        6 => _ = fs::remove_dir_all(scratch.tree().join(["zzz", "pkg29"][random.usize(..2)])),
        7 => _ = scratch.write(path, ""),
        _ => _ = scratch.write(path, defining + &text),
    }
}

#[test]
fn a_few_changes_are_answered_as_a_new_index_would_and_write_nothing() {
    let (scratch, mut random) = (many_files(), fastrand::Rng::with_seed(5));
    let written = scratch.stored("table");
    #[rustfmt::skip]
    let questions: [&[&str]; 7] = [
        &["--json", "--limit=30", "setle_order"], &["--json", "fresh1"], &["--json", "module3"],
        &["--json", "--limit=50", "path:pkg3/"], &["--json", "--limit=5", "order handle"], &["def", "settle_order"],
        &["refs", "handle_12"],
    ];
    for round in 0..6 {
        (0..5).for_each(|_| change_at_random(&scratch, &mut random));
        let fresh = scratch.home().join(format!("cache{round}"));
        for question in questions {
            let ask = || scratch.nearmiss(question);
            let answers =
                [ask().env("NEARMISS_AUTO_INDEX", "0").run(), ask().env("XDG_CACHE_HOME", &fresh).run()];
            assert_eq!(answers[0], answers[1], "{question:?} in round {round}");
        }
        scratch.compare_under("", &["fresh", "-n handle_1\\b", "fresh pkg3 .", "-g !pkg1 handle_.1\\b"]);
    }
    assert_eq!(scratch.stored("table"), written);
}

#[test]
fn a_server_shows_each_change_while_it_keeps_the_last_ones_in_memory() {
    let scratch = many_files();
    let serving = crate::serve::Serving::start(&scratch, &["serve"]);
    scratch.wait_for_status("a server's watcher is running");
    let found =
        || scratch.nearmiss(&["--server", &serving.url, "grep", "-l", "--sort=path", "fresh"]).run().stdout;
    scratch.write("a.py", "fresh");
    assert_eq!(found(), "tree/a.py\n");
    scratch.write("a.py", "stale");
    scratch.write("pkg1/module1.py", "fresh");
    assert_eq!(found(), "tree/pkg1/module1.py\n");
    fs::remove_dir_all(scratch.tree().join("pkg1")).unwrap();
    assert_eq!(found(), "");
}

#[test]
fn changes_that_pile_up_are_written_behind_a_search() {
    let scratch = many_files();
    let written = scratch.stored("table");
    (0..20).for_each(|number| _ = scratch.write(format!("new{number}.py"), format!("piled_{number} = 1\n")));
    scratch.settle();
    assert_eq!(scratch.search("piled_7")["hits"][0]["path"], "new7.py");
    wait_until(|| scratch.stored("table").is_disjoint(&written));
    wait_until(|| !scratch.private_indexes()[0].join("background").exists());
}

#[test]
fn switching_branch_and_back_indexes_nothing_twice() {
    let scratch = Scratch::new();
    let switch = |branch: &str| {
        (0..8).for_each(|number| {
            _ = scratch.write(format!("{number}.py"), format!("def on_{branch}_{number}(): ..."))
        });
        scratch.index_privately("");
        assert!(
            scratch.nearmiss(&["def", &format!("on_{branch}_3")]).run().stdout.starts_with_str("3.py:1:")
        );
        let other = if branch == "main" { "on_topic_3" } else { "on_main_3" };
        assert_eq!(scratch.search(&format!("\"{other}\""))["total_files"], 0);
        [scratch.stored("segment"), scratch.stored("symbols")]
    };
    let [.., both] = ["main", "topic"].map(switch);
    assert_eq!(["main", "topic", "main"].map(switch), [(); 3].map(|()| both.clone()));

    scratch.nearmiss(&["compact", "--yes"]).run();
    assert!(scratch.stored("segment").len() < both[0].len());
    (0..30).for_each(|branch| _ = switch(&format!("branch{branch}")));
    assert!(scratch.stored("segment").len() <= 13);
}

#[test]
fn a_growing_file_is_searched_whole_and_stored_again_only_once_it_has_gained_enough() {
    let scratch = Scratch::new();
    let lines = |count| "a request was served in good time\n".repeat(count);
    scratch.write("app.txt", lines(300_000));
    scratch.settle();
    let _watcher = scratch.start_watcher();
    wait_until(|| scratch.stored("segment").len() == 1);
    let first = scratch.stored("segment");

    scratch.append("app.txt", "lateWord\n");
    assert_eq!(scratch.search("lateWrod")["hits"][0]["path"], "app.txt");
    scratch.write("other.txt", "so that the watcher has something to show for its update");
    wait_until(|| scratch.stored("segment") != first);
    let size = |path: &PathBuf| path.metadata().unwrap().len();
    let added: u64 = scratch.stored("segment").difference(&first).map(size).sum();
    assert!(added < first.iter().map(size).sum::<u64>() / 10, "{added}");
    scratch.wait_for_status("changes yet to be indexed: 1");
    scratch.compare_under("", &["-n lateWord"]);

    scratch.append("app.txt", &lines(60_000));
    wait_until(|| scratch.stored("segment").len() == 3);
}

#[test]
fn the_first_search_of_much_text_answers_from_a_scan_and_says_so() {
    let scratch = Scratch::new();
    for number in 0..66 {
        scratch.write(
            format!("hay{number}.txt"),
            format!("{:<99}\n", format!("plain hay {number}")).repeat(10_500),
        );
    }
    scratch.write("queue.go", "package queue\n\nfunc addPod(pod Pod) {}\n");
    scratch.write("uses.go", "package queue\n\nvar _ = addPod\n");
    let waited = scratch.nearmiss(&["addPod"]).env("NEARMISS_AUTO_INDEX", "0").run();
    assert_eq!((waited.status, waited.stderr.contains_str("background")), (0, false));

    fs::remove_dir_all(scratch.cache()).unwrap();
    let first = scratch.nearmiss(&["adPod"]).run();
    first.assert_fails_with("being indexed in the background");
    assert!(first.stdout.starts_with_str("queue.go") && first.stdout.contains_str("uses.go"), "{first:?}");
    wait_until(|| {
        !scratch.stored("symbols").is_empty() && !scratch.private_indexes()[0].join("background").exists()
    });
    assert_eq!(scratch.nearmiss(&["addPod"]).run(), waited);

    // A killed process leaves its marker empty, and one that fails writes its error there.
    for (marker, query, status) in [("", "path:queue.go", 2), ("no space left", "addPod", 0)] {
        let index = scratch.private_indexes().remove(0);
        ["manifests", "data"].iter().for_each(|folder| fs::remove_dir_all(index.join(folder)).unwrap());
        fs::write(index.join("background"), marker).unwrap();
        let ran = scratch.nearmiss(&[query]).run();
        assert!(ran.status == status && ran.stdout.starts_with_str("queue.go"), "{ran:?}");
        wait_until(|| status == 0 || !index.join("background").exists());
    }

    // The scan finds a file, which does not match.
    fs::remove_dir_all(scratch.cache()).unwrap();
    assert_eq!(scratch.nearmiss(&["addPod -package"]).run().status, 1);
    wait_until(|| !scratch.private_indexes()[0].join("background").exists());
}

#[test]
fn grep_reads_no_folder_on_its_way_to_files_that_the_index_knows() {
    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    let (scratch, args) = (many_files(), ["-j2", "handle_37"]);
    let queue = inotify::init(CreateFlags::NONBLOCK).unwrap();
    inotify::add_watch(&queue, scratch.tree().join("pkg7"), WatchFlags::ACCESS).unwrap();
    let reads_folder = |mut command: std::process::Command| {
        assert_eq!(command.run().status, 0);
        let mut buffer = [std::mem::MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(&queue, &mut buffer);
        std::iter::from_fn(|| Some(events.next().ok()?.events()))
            .filter(|it| it.contains(ReadFlags::ISDIR))
            .count()
            > 0
    };
    assert!(reads_folder(scratch.ripgrep(&args)));
    reads_folder(scratch.grep(&args));
    assert!(!reads_folder(scratch.grep(&args)));
}
