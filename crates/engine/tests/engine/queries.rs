//! What holds for any query: no panic, stable pages, readable fragments, and nothing of hidden sources.

use nearmiss_engine::{Coordinator, Page};
use nearmiss_index::Snapshot;
use nearmiss_index::write::Options;
use nearmiss_search::{Access, Error, MAX_QUERY_BYTES, QueryError};

use crate::fixture::{Fixture, marked, path_of, pick, search, try_search};
use crate::ranking::{FILES, queries};

const PLAIN: &[&str] = &[
    "ship", "Pump", "x", "42", "_", " ", " ", "\t", "(", ")", ".", "::", "->", "--", "%s", "{", "\\", "é",
    "雪", ",", "=", "#", "+0x", "~", "'", "*",
];
const MARKS: &[&str] = &[
    "\"", "/", " -", " OR ", " NOT ", " AND ", "lang:", "go", "path:", "repo:", "sym:", "is:", "rev:",
    "case:yes", ":", "[", "~1", "\n", "\0",
];

#[test]
fn any_text_is_answered_or_refused_without_a_panic() {
    let (snapshot, mut random) = (Fixture::index(FILES), fastrand::Rng::with_seed(11));
    let (pieces, mut answered) = ([PLAIN, MARKS].concat(), 0);
    for _ in 0..4000 {
        let query: String = (0..random.usize(..12)).map(|_| pick(&mut random, &pieces)).collect();
        if let Ok(results) = try_search(&snapshot, &query, 5) {
            answered += results.hits.iter().map(|hit| marked(hit).len()).sum::<usize>();
        }
    }
    assert!(answered > 1000);
}

#[test]
fn plain_text_finds_itself() {
    let (fixture, mut random) = (Fixture::new(Options::default()), fastrand::Rng::with_seed(12));
    let texts: Vec<String> =
        (0..300).map(|_| (0..random.usize(1..10)).map(|_| pick(&mut random, PLAIN)).collect()).collect();
    (0..).zip(&texts).for_each(|(number, text)| {
        fixture.write(&format!("repo/{number}.txt"), format!("{text}\n{number}\n"))
    });
    let snapshot = fixture.sync(false);
    for (number, text) in (0..).zip(&texts).filter(|(_, text)| !text.trim().is_empty()) {
        assert!(
            search(&snapshot, text, 1000).hits.iter().any(|hit| hit.path == format!("{number}.txt")),
            "{text:?}"
        );
    }
}

#[test]
fn code_as_it_was_spaced_comes_before_the_same_code_spaced_otherwise() {
    let fixture = Fixture::new(Options::default());
    fixture.write("repo/a.c", "while(n--) total+=n;\n");
    fixture.write("repo/deep/down/b.c", "while (n--) total += n;\n");
    fixture.write("repo/c.c", "awhile (n--) total += n;\n");
    fixture.sync(false);
    let snapshot = Snapshot::open(&fixture.directory()).unwrap();
    let paths = |query| search(&snapshot, query, 10).hits.iter().map(path_of).collect::<Vec<_>>();
    assert_eq!(paths("while (n--) total += n;"), ["repo/deep/down/b.c", "repo/a.c"]);
    assert_eq!(paths("while(n--) total+=n;"), ["repo/a.c", "repo/deep/down/b.c"]);
    assert_eq!(paths("while ( n-- ) total += n ;")[..2], ["repo/a.c", "repo/deep/down/b.c"]);
}

#[test]
fn modules_qualified_names_and_frames_lead_to_their_code() {
    let snapshot = Fixture::index(
        "=== shop/bin/shop\nexec ruby\n\
         === shop/lib/cart.rb\nmodule Shop\n  class Cart\n    def add(item)\n    end\n  end\nend\n\
         === shop/app.py\nimport store.core.till\nimport store.core.stock\n\
         === shop/store/core/till.py\nOPEN = True\n\
         === shop/store/core/stock/__init__.py\nLOW = 3\n\
         === shop/web/guard.js\nfunction callSafely(work) {\n  work()\n}\n\
         === shop/web/build.js\nconst made = 'shop.bundle.js at'\ncallSafely(build)\n\
         === shop/src/fake.rs\nmod sync {\n    pub struct Latch;\n}\n\
         === shop/src/sync/latch.rs\npub struct Latch;",
    );
    for (query, path) in [
        ("Shop::Cart#add", "shop/lib/cart.rb"),
        ("store.core.till", "shop/store/core/till.py"),
        ("store.core.stock", "shop/store/core/stock/__init__.py"),
        ("at async Page.callSafely (shop.bundle.js:199:19)", "shop/web/guard.js"),
        ("at callSafely (web/build.js:2:1)", "shop/web/build.js"),
        ("sync::Latch", "shop/src/sync/latch.rs"),
    ] {
        assert_eq!(search(&snapshot, query, 5).hits.first().map(path_of).as_deref(), Some(path), "{query}");
    }
}

#[test]
fn ext_and_filename_are_filters_unless_they_were_pasted() {
    let fixture = Fixture::new(Options::default());
    for path in ["pump.rs", "pump.go", "pump_test.go", "pump.rs.d/notes.rst"] {
        fixture.write(&format!("repo/{path}"), format!("valve // the valve of {path} is stuck half open\n"));
    }
    fixture.write("repo/log.c", "warn(\"cannot load the settings from filename:%s\", name);\n");
    fixture.write("repo/split.ts", "function split(base:string, ext:string) {}\n");
    let snapshot = fixture.sync(false);
    for (query, expected) in [
        ("valve ext:rs", "pump.rs"),
        ("extension:.rs", "pump.rs"),
        ("valve ext:rs,rst", "pump.rs pump.rs.d/notes.rst"),
        ("valve -ext:go", "pump.rs pump.rs.d/notes.rst"),
        ("the valve of pump is stuck half open ext:rst", "pump.rs.d/notes.rst"),
        ("filename:pump.go", "pump.go"),
        ("valve filename:pump", "pump.go pump.rs pump_test.go"),
        ("valve filename:*_test.go", "pump_test.go"),
        ("cannot load the settings from filename:app.toml", "log.c"),
        ("split(base:string, ext:string)", "split.ts"),
        ("ext:string", "split.ts"),
    ] {
        let mut paths: Vec<_> = search(&snapshot, query, 10).hits.into_iter().map(|hit| hit.path).collect();
        paths.sort();
        assert_eq!(paths.join(" "), expected, "{query}");
    }
}

#[test]
fn file_takes_a_plain_glob_and_lang_a_list() {
    let snapshot =
        Fixture::index("=== repo/a.go\nvalve a\n=== repo/src/b.rs\nvalve b\n=== repo/src/c.py\nvalve c");
    let paths = |query| search(&snapshot, query, 10).hits.iter().map(path_of).collect::<Vec<_>>();
    assert_eq!(paths("valve file:*.go"), ["repo/a.go"]);
    assert_eq!(paths("valve file:src/**/*.rs"), ["repo/src/b.rs"]);
    assert_eq!(paths("valve lang:go,rust"), ["repo/a.go", "repo/src/b.rs"]);
    assert_eq!(paths("valve -lang:go,rust"), ["repo/src/c.py"]);
}

#[test]
fn a_long_paste_works_and_a_longer_one_is_refused() {
    let pasted: String =
        (0..).map(|line| format!("total{line} = add(total, \"item\", -step{line});\n")).take(380).collect();
    assert!((15_000..MAX_QUERY_BYTES).contains(&pasted.len()));
    let snapshot = Fixture::index(&format!("{FILES}=== fleet/long.c\n{pasted}"));
    assert_eq!(path_of(&search(&snapshot, &pasted, 1).hits[0]), "fleet/long.c");
    let refused = try_search(&snapshot, &pasted.repeat(2), 0);
    assert!(matches!(refused, Err(Error::Query(QueryError::TooLong(_)))));
}

#[test]
fn mistakes_are_named() {
    let snapshot = Fixture::index(FILES);
    for (query, message) in [
        ("/a(b/", "unclosed group"),
        ("x file:.go(", "bad regex in file:"),
        ("x is:tset", "did you mean test?"),
        (" ", "empty"),
    ] {
        let error = try_search(&snapshot, query, 0).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn pages_neither_repeat_nor_skip_whatever_the_segments() {
    let index = |memory_budget| {
        let (fixture, mut random) = (
            Fixture::new(Options { memory_budget, block_size: 64, threads: 2 }),
            fastrand::Rng::with_seed(13),
        );
        for number in 0..300 {
            let name = pick(
                &mut random,
                &["addShip", "AddShip", "add_ship", "addShips", "addShop", "add ship", "ship, add"],
            );
            let (folder, lead) =
                (pick(&mut random, &["a", "b/test", "a/vendor"]), pick(&mut random, &["func ", "// "]));
            fixture.write(
                &format!("{folder}/{number}.go"),
                format!("{}{lead}{name}() {{}}\n// {number}\n", "\n".repeat(random.usize(..90))),
            );
        }
        fixture.sync(false)
    };
    let (whole, split) = (index(1 << 30), index(1 << 10));
    assert!(split.parts().count() > whole.parts().count());
    for query in ["addShip", "add ship", "/[Ss]hip/", "addShop OR add_ship"] {
        let all: Vec<String> = search(&whole, query, 1000).hits.iter().map(path_of).collect();
        let page = |offset| {
            Coordinator::new(&split, Access::default(), None)
                .search(query, Page { offset, limit: 7 }, false)
                .unwrap()
        };
        let pages: Vec<_> = (0..all.len() + 7).step_by(7).map(page).collect();
        assert_eq!(pages.iter().flat_map(|page| &page.hits).map(path_of).collect::<Vec<_>>(), all, "{query}");
        assert!(
            all.len() > 100 && pages.windows(2).all(|pair| pair[0].has_more || pair[1].hits.is_empty()),
            "{query}"
        );
    }
}

#[test]
fn a_hidden_source_changes_no_reply() {
    let (both, alone) = (Fixture::index(FILES), Fixture::index(&FILES[FILES.find("=== engine").unwrap()..]));
    for query in queries() {
        let access = Access { may_see: Some(&|name| name == "engine"), ..Access::default() };
        let answer = |snapshot| {
            Coordinator::new(snapshot, access, None).search(query, Page { offset: 0, limit: 10 }, true)
        };
        assert_eq!(answer(&both).unwrap(), answer(&alone).unwrap());
    }
}

#[test]
fn fragments_are_whole_lines_with_their_definition_or_function() {
    let snapshot = Fixture::index(FILES);
    let hit = &search(&snapshot, "addShip", 1).hits[0];
    let definition = "// addShip records a ship that has docked.\nfunc (s *Store) addShip(ship *Ship) {\n\ts.ships[ship.Name] = ship\n}\n";
    assert_eq!((hit.fragments[0].start_line, hit.fragments[0].text.as_str()), (8, definition));
    assert_eq!(
        (hit.fragments[1].enclosing.as_deref(), marked(hit)),
        (Some("findAndAddNewShips"), vec!["addShip"; 3])
    );
}

#[test]
fn files_as_people_save_them_read_alike_and_long_lines_are_cut() {
    let fixture = Fixture::new(Options::default());
    let text = "x = 'größe'\ndef add_ship():\n    pass\n";
    fixture.write("a/clean.py", text);
    fixture.write("a/windows.PY", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    fixture.write(
        "a/wide.py",
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    fixture.write(
        "a/long.txt",
        [&b"\xe9 "[..], "é ".repeat(5000).as_bytes(), b"\xe9 add_ship ", "é".repeat(5000).as_bytes()]
            .concat(),
    );
    let hits = search(&fixture.sync(false), "add_ship", 10).hits;
    assert!(hits.len() == 4 && hits.iter().all(|hit| marked(hit) == ["add_ship"]));
    assert!(hits[..3].iter().all(|hit| hit.definition && hit.fragments == hits[0].fragments));
    let cut = &hits[3].fragments[0].text;
    assert!(cut.starts_with('…') && cut.ends_with("é…\n") && cut.len() < 300, "{cut}");
}

#[test]
fn filters_and_negations_hold_in_a_long_message() {
    let snapshot = Fixture::index(
        "=== r/main.go\nlog(\"could not reach the billing server after %d attempts\", n)\n\
         === r/tests/a.py\nprint(f\"could not reach the billing server after {n} attempts\")\n\
         === r/run.c\nwarn(\"the command %s ended with the status %d\", line, code); // last\n\
         === r/use.c\nputs(\"to list the names of files add -print\");\n\
         === r/open.c\nwarn(\"there is no room for file:%s on this disk\", name);",
    );
    let message = "could not reach the billing server after 3 attempts";
    let (start, end) = message.split_at(19);
    for (query, expected) in [
        (format!("{message} ext:java"), ""),
        (format!("{message} path:tests ext:py"), "tests/a.py"),
        (format!("{message} -print"), "main.go"),
        (format!("{message} NOT print"), "main.go"),
        (format!("{message} NOT (print OR echo)"), "main.go"),
        (format!("{message} AND print"), "tests/a.py"),
        (format!("{message} content:print"), "tests/a.py"),
        (format!("{message} sym:nothing"), ""),
        (format!("-print {message}"), "main.go"),
        (format!("{start} lang:go{end}"), "main.go"),
        (format!("{start} -print{end}"), "main.go"),
        (format!("ERROR \"pay\" {start} lang:python{end}"), "tests/a.py"),
        (format!("ERROR \"pay\" {message} -print"), "main.go"),
        ("the command ls -la /tmp ended with the status 2".to_owned(), "run.c"),
        ("to list the names of files add -print".to_owned(), "use.c open.c"),
        ("there is no room for file:a.txt on this disk ext:c".to_owned(), "open.c"),
    ] {
        let paths: Vec<_> = search(&snapshot, &query, 10).hits.into_iter().map(|hit| hit.path).collect();
        assert_eq!(paths.join(" "), expected, "{query}");
    }
    for query in [
        format!("{message} lang:pyhton"),
        format!("lang:pyhton {message}"),
        format!("{message} lang:pyhton -x"),
    ] {
        let error = try_search(&snapshot, &query, 0).unwrap_err();
        assert!(error.to_string().contains("did you mean python?"), "{query}");
    }
}

#[test]
fn a_boolean_query_over_a_limit_is_refused_unless_the_code_has_that_text() {
    let names =
        |count: usize, joint: &str| (0..count).map(|n| format!("name{n}")).collect::<Vec<_>>().join(joint);
    let snapshot = Fixture::index(&format!(
        "=== r/a.txt\nerr {}\n=== r/b.sql\n{}",
        names(70, " "),
        names(40, " = 1 OR ")
    ));
    for query in ["(err OR error) ".repeat(6), names(33, " OR "), names(65, " AND "), names(66, " -")] {
        let refused = try_search(&snapshot, &query, 5);
        assert!(matches!(refused, Err(Error::Query(QueryError::TooComplex(_)))), "{query}: {refused:?}");
    }
    assert_eq!(search(&snapshot, &names(32, " OR "), 5).total_files, 2);
    assert_eq!(
        search(&snapshot, &names(64, " AND "), 5).hits.iter().map(path_of).collect::<Vec<_>>(),
        ["r/a.txt"]
    );
    assert_eq!(path_of(&search(&snapshot, &names(40, " = 1 OR "), 5).hits[0]), "r/b.sql");
}
