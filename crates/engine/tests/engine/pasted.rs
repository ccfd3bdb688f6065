//! Pasted text leads to its code: names with signs, signatures, routes, keys, links, other tools' syntax
//! and text beyond ASCII.

use nearmiss_index::Snapshot;

use crate::fixture::{Fixture, marked, pick, search, try_search};

/// Each query with the path and the first marked line of its first hit.
fn check(files: &str, cases: &[(&str, &str)]) {
    let snapshot = Fixture::index(files);
    let found: Vec<(&str, String)> =
        cases.iter().map(|(query, _)| (*query, first_place(&snapshot, query))).collect();
    let wrong: Vec<_> =
        found.iter().zip(cases).filter(|((_, place), (_, expected))| place != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn first_place(snapshot: &Snapshot, query: &str) -> String {
    let Some(hit) = search(snapshot, query, 5).hits.into_iter().next() else { return String::new() };
    match hit.fragments.iter().flat_map(|fragment| &fragment.matches).next() {
        Some(found) => format!("{}:{}", hit.path, found.line),
        None => hit.path,
    }
}

#[test]
fn a_name_with_signs_gives_its_definition() {
    let files = "=== r/README.md\nCall `moor_ship` or moor_ship() on a Berth<Ship>.\n\
         === r/app.py\n@with_tide\ndef run():\n    moor_ship()\n\
         === r/port/dock.py\ndef with_tide(f):\n    pass\ndef moor_ship():\n    pass\n\
         === r/port/berth.ts\nexport class Berth<T> {}\n\
         === r/port/ship.rb\nclass Ship\n  def afloat?\n  end\nend\n\
         === r/job.rb\nsail if ship.afloat?\n\
         === r/view.php\n<?php echo $Berth;";
    check(
        files,
        &[
            ("`moor_ship`", "port/dock.py:3"),
            ("moor_ship()", "port/dock.py:3"),
            ("moorShip()", "port/dock.py:3"),
            ("`moorShpi()`", "port/dock.py:3"),
            ("function moorShip", "port/dock.py:3"),
            ("dock.moorShip()", "port/dock.py:3"),
            ("harbour.moorShip(ship)", "port/dock.py:3"),
            ("@with_tide", "port/dock.py:1"),
            ("Berth<Ship>", "port/berth.ts:1"),
            ("afloat?", "port/ship.rb:2"),
            ("sym:afloat?", "port/ship.rb:2"),
            ("Ship#afloat?", "port/ship.rb:2"),
            ("dock::moor_ship!", "port/dock.py:3"),
            ("sym:moor_ship()", "port/dock.py:3"),
            ("$Berth", "view.php:1"),
            ("moorShip() case:yes", ""),
            ("\"moorShip()\"", ""),
            ("`moor_ship` lang:markdown", "README.md:1"),
        ],
    );
}

#[test]
fn a_signature_from_memory_gives_the_likest_definition() {
    let files = "=== r/a.rs\npub fn load(path: &Path) -> Manifest {\n    todo(crane, weight)\n}\n\
         === r/deep/b.rs\npub fn load<C>(\n    weight: Tons,\n    crane: C,\n) {\n}\n\
         === r/c.go\npackage c\nfunc (h *Hold) Empty(force bool) error { return nil }\n\
         === r/deep/d.go\npackage d\nfunc (t *Tank) Empty(force bool) error { return nil }";
    check(
        files,
        &[
            ("fn load(crane: Crane, weight: Tons)", "deep/b.rs:1"),
            ("Manifest load(String path)", "a.rs:1"),
            ("fn laod(weight: Tons)", "deep/b.rs:1"),
            ("func (x *Tank) Empty() error", "deep/d.go:2"),
        ],
    );
}

#[test]
fn a_request_gives_its_route() {
    let files = "=== r/web.js\napp.get('/ships/:id/crew', list)\napp.post('/ships/:id/crew', hire)\n\
         === r/client.js\nrequest.post('/ships/42/crew')\n\
         === r/views.py\n@app.route(\"/docks/<int:dock>/cranes/<name>\")\n\
         === r/tides/urls.py\nre_path(r'^(?P<day>[^/]+)/high/$', high)\n\
         === r/Cargo.java\n@RequestMapping(\"/api/cargo\")\nclass Cargo {\n  @PutMapping(\"/{id}/seal\")\n}\n\
         === r/routes.rb\nresources :pilots do\n  post :board\nend\n\
         === r/app/(shop)/tickets/[id]/page.tsx\nexport default 1";
    check(
        files,
        &[
            ("POST /ships/42/crew", "web.js:2"),
            ("GET https://port.example/ships/7/crew?page=2", "web.js:1"),
            ("/ships/{ship}/crew", "web.js:1"),
            ("10.0.0.1 - - [01/May/2020:10:00:00 +0000] \"POST /ships/7/crew HTTP/1.1\" 200 12", "web.js:2"),
            ("http://localhost:8000/docks/3/cranes/north", "views.py:1"),
            ("/tides/monday/high/", "tides/urls.py:1"),
            ("PUT /api/cargo/9f3c/seal", "Cargo.java:3"),
            ("POST /pilots/ann/board", "routes.rb:2"),
            ("/tickets/12", "app/(shop)/tickets/[id]/page.tsx"),
        ],
    );
}

#[test]
fn a_setting_gives_its_key() {
    let files = "=== r/a.yaml\nradio:\n  range: 1\nport:\n  name: x\n  radio:\n    # note\n    max-range: 9\n\
         === r/b.toml\n[tug]\npower = 1\n[tug.engine]\npower = 2\n\
         === r/c.json\n{\"en\": {\"help\": {\"title\": \"a\"},\n  \"menu\": {\"title\": \"b\"}}}\n\
         === r/main.go\npackage main\nvar depth = os.Getenv(\"DOCK_DEPTH\")\nvar n = flag.Int(\"max-tugs\", 1)";
    check(
        files,
        &[
            ("port.radio.maxRange", "a.yaml:7"),
            ("port.radio.max-range=12", "a.yaml:7"),
            ("PORT_RADIO_MAX_RANGE", "a.yaml:7"),
            ("{{ .Values.port.name }}", "a.yaml:4"),
            ("tug.engine.power", "b.toml:4"),
            ("config['tug']['power']", "b.toml:2"),
            ("Tug__Engine__Power", "b.toml:4"),
            ("t('menu.title')", "c.json:2"),
            ("export DOCK_DEPTH=12", "main.go:2"),
            ("process.env.DOCK_DEPTH", "main.go:2"),
            ("--max-tugs=3", "main.go:3"),
        ],
    );
}

#[test]
fn links_ids_and_frames_give_their_place() {
    let files = "=== r/src/Port/Dock.php\n<?php\nnamespace Port;\nclass Dock {\n  function moor() {}\n}\n\
         === r/use.php\n<?php\nuse Port\\Dock;\nPort\\Dock::moor();\n\
         === r/t/test_a.py\nclass TestA:\n    def test_it(self): pass\nclass TestB:\n    def test_it(self): pass\n\
         === r/app/ships_controller.rb\nclass ShipsController\n  def show\n  end\nend\n\
         === r/docks_controller.rb\nclass DocksController\n  def show\n  end\nend\n\
         === r/src/sync/latch.rs\n\npub struct Latch;\n\
         === r/Hold.cs\nclass Hold {\n  void Fill() {}\n}";
    check(
        files,
        &[
            ("https://code.example/o/r/blob/main/src/Port/Dock.php?plain=1#L3-L4", "src/Port/Dock.php:3"),
            ("https://code.example/o/_git/r?path=/src/Port/Dock.php&line=2", "src/Port/Dock.php:2"),
            ("https://docs.example/r/latest/r/sync/struct.Latch.html", "src/sync/latch.rs:2"),
            ("Notice: no such index as that in /srv/src/Port/Dock.php on line 4", "src/Port/Dock.php:4"),
            ("Port\\Dock::moor", "src/Port/Dock.php:4"),
            ("t/test_a.py::TestB::test_it[1]", "t/test_a.py:4"),
            ("https://code.example/o/r/tree/main/src/sync", "src/sync/latch.rs"),
            ("ships#show", "app/ships_controller.rb:2"),
            (
                "at Hold.Fill(Int32 a, Int32 b, Int32 cc, Int32 dd, Int32 e) in C:\\w\\Hold.cs:line 2",
                "Hold.cs:2",
            ),
            ("at Hold.Fill(Int32 a) in C:\\w\\Gone.cs:line 9", "Hold.cs:2"),
            ("at run (http://localhost:3000/Hold.cs?t=17:3:1)", "Hold.cs:3"),
        ],
    );
}

#[test]
fn a_log_line_gives_its_format_string_whatever_else_it_names() {
    let files = "=== r/watch.go\npackage r\nfunc f() { warn(\"%s: watch of %v ended: %v\", a, b, c) }\n\
         === r/copy.go\npackage r\n\nfunc g() { warn(\"%s: watch of %v ended: %v\", d) }\n\
         === r/main.go\nimport \"example.org/harbour-tools/radio/listeners\"\n\
         === r/slow.py\nraise Slow(f'Wait {n} seconds for \"{name}\" to leave')";
    check(
        files,
        &[
            (
                "W0102 10:00:00.1 1 watch.go:9] example.org/harbour-tools/radio/listeners/all.go:13: watch of Ship ended: EOF",
                "watch.go:2",
            ),
            (r#"{"level":"warn","msg":"Wait 5 seconds for \"Ada\" to leave","trace":"a b"}"#, "slow.py:1"),
            (r#"{"errors": ["Wait 5 seconds for \"Ada\" to leave"]}"#, "slow.py:1"),
        ],
    );
}

#[test]
fn other_tools_syntax_is_understood_unless_the_code_has_that_text() {
    let snapshot = Fixture::index(
        "=== r/a.go\nfunc MoorShip() {}\n=== r/b.py\ndef cast_off(): MoorShip()\n\
         === r/spec/c.py\ncast_off()\n=== r/d.c\nopen(READ|WRITE);\n=== r/e.c\nint READ;",
    );
    for (query, expected) in [
        ("MoorShip or castOff", "a.go b.py spec/c.py"),
        ("MoorShip and cast_off", "b.py"),
        ("READ|WRITE", "d.c e.c"),
        ("MoorShip lang: python", "b.py"),
        ("cast_off -g *.py -g !spec", "b.py"),
        ("rg -n 'func Moor.*' -t go", "a.go"),
        ("context:global MoorShip type:symbol count:all", "a.go"),
        ("function:cast_off filetype:py", "b.py"),
        ("MoorShip repo:^github\\.com/r$ in:file *.go", "a.go"),
    ] {
        let paths: Vec<_> = search(&snapshot, query, 10).hits.into_iter().map(|hit| hit.path).collect();
        assert_eq!(paths.join(" "), expected, "{query}");
    }
}

#[test]
fn text_beyond_ascii_matches_in_any_case_and_form() {
    let files = "=== r/ru.py\n# Судно стоит у причала\nlog(f'Судно {name} не найдено в порту %s' % port)\n\
         === r/zh.go\npackage zh\nvar e = fmt.Errorf(\"船舶%s不存在，请重试\", name)\n\
         === r/fr.txt\nLe cafe\u{301} est ferme\u{301}\n\
         === r/Mole\u{301}/E\u{301}cluse.md\nlock\n\
         === r/de.py\nprint(größe)\n=== r/lib/de.py\ndef größe(): pass\n\
         === r/help.md\nPress “Moor” now\n=== r/ui.js\nconst Moor = \"don't cast-off\"";
    check(
        files,
        &[
            ("СУДНО СТОИТ", "ru.py:1"),
            ("причала судно", "ru.py:1"),
            ("ошибка: Судно Аврора не найдено в порту Сочи", "ru.py:2"),
            ("船舶长江号不存在，请重试", "zh.go:2"),
            ("船舶 “长江号” 不存在，请重试", "zh.go:2"),
            ("CAFÉ est fermé", "fr.txt:1"),
            ("écluse.md", "Mole\u{301}/E\u{301}cluse.md"),
            ("lock path:molé", "Mole\u{301}/E\u{301}cluse.md:1"),
            ("größe", "lib/de.py:1"),
            ("sym:größe", "lib/de.py:1"),
            ("\"судно стоит\"", ""),
            ("СУДНО СТОИТ case:yes", ""),
            ("“Moor”", "help.md:1"),
            ("don’t\u{a0}cast\u{2011}off\u{200b}", "ui.js:1"),
        ],
    );
}

#[test]
fn test_doubles_rank_below_the_real_definition() {
    let doubles = ["mocks/store.go", "fakes/store.go", "store_mock.go", "fake_store.go", "StubStore.go"];
    let file = |path: &&str| format!("=== r/{path}\n// {path}\nfunc (s *Store) Save() {{}}\n");
    let files: String = doubles.iter().chain(&["z/deep/store.go"]).map(file).collect();
    check(&files, &[("Save", "z/deep/store.go:2")]);
}

#[test]
fn scraps_of_any_syntax_are_answered_or_refused_without_a_panic() {
    let scraps = "moor Dock A_B é e\u{301} 船 Ж 7 ( ) [ ] < > { } ' \" ` “ – . : :: / \\ # @ $ ! ? = | * % .* \
        def func impl import FAIL test_a rg -g -t or not class: lang: type:symbol GET https://a.b/ blob/ .html \
        .php .rb:1:in {\"msg\":\" \\u at";
    let scraps: Vec<&str> = scraps.split(' ').chain([" "; 12]).collect();
    let snapshot = Fixture::index(
        "=== r/a.py\nclass Dock:\n    def moor(é): get('/moor/<Ж>/船', \"船 é %s Ж moor\")\n\
         === r/b.yml\nmoor:\n  Dock: {a: {b: é}}\n- [\n}: 船",
    );
    let (mut random, mut marks) = (fastrand::Rng::with_seed(21), 0);
    for _ in 0..4000 {
        let query: String = (0..random.usize(1..9)).map(|_| pick(&mut random, &scraps)).collect();
        if let Ok(results) = try_search(&snapshot, &query, 5) {
            marks += results.hits.iter().map(|hit| marked(hit).len()).sum::<usize>();
        }
    }
    assert!(marks > 1000);
}
