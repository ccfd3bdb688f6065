//! Each file in `tests/fixtures` has its symbols in a snapshot.

use std::fmt::Write;
use std::ops::Range;

use bstr::ByteSlice;
use nearmiss_lang::Language;
use nearmiss_lang::symbols::{Extractor, Kind, Symbol, extract, supports};

const EXTRACTORS: [Extractor; 2] = [Extractor::Lines, Extractor::Syntax];

struct Fixture {
    name: String,
    language: Language,
    text: Vec<u8>,
}

fn fixtures() -> Vec<Fixture> {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures")).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let load = |path: &std::path::PathBuf| {
        let name = path.file_name().unwrap().to_str().unwrap().to_owned();
        let text = std::fs::read(path).unwrap().replace("\r\n", "\n");
        Fixture { language: Language::detect(name.as_bytes(), &text), name, text }
    };
    paths.iter().map(load).collect()
}

/// One line for each symbol, such as `12 (10-14) method Cache.get declaration`.
fn describe(extractor: Extractor, language: Language, text: &[u8]) -> Vec<String> {
    let at = |range: &Range<u32>| text[range.start as usize..range.end as usize].as_bstr();
    let line = |symbol: &Symbol| {
        let scope = symbol.scope.as_ref().map(|scope| format!("{}.", at(scope))).unwrap_or_default();
        let name = symbol.alias.clone().unwrap_or_else(|| at(&symbol.name).to_string());
        let note = if symbol.is_declaration { " declaration" } else { "" };
        let Symbol { line, first_line, last_line, kind, .. } = symbol;
        format!("{line} ({first_line}-{last_line}) {} {scope}{name}{note}", kind.name())
    };
    extract(extractor, language, text).iter().map(line).collect()
}

#[test]
fn line_rules() {
    let mut listing = String::new();
    for Fixture { name, language, text } in fixtures() {
        assert!(supports(Extractor::Lines, language), "{name}");
        writeln!(listing, "# {name}\n{}\n", describe(Extractor::Lines, language, &text).join("\n")).unwrap();
    }
    insta::assert_snapshot!(listing);
}

#[cfg(feature = "grammars")]
#[test]
fn what_the_parser_changes() {
    let mut listing = String::new();
    for Fixture { name, language, text } in fixtures() {
        let [lines, syntax] = EXTRACTORS.map(|extractor| describe(extractor, language, &text));
        for (sign, these, others) in [('-', &lines, &syntax), ('+', &syntax, &lines)] {
            for symbol in these.iter().filter(|symbol| !others.contains(symbol)) {
                writeln!(listing, "{name} {sign} {symbol}").unwrap();
            }
        }
    }
    insta::assert_snapshot!(listing);
}

fn assert_both_find(language: &str, text: &str, expected: &[&str]) {
    for extractor in EXTRACTORS {
        let found = describe(extractor, Language::from_name(language).unwrap(), text.as_bytes());
        assert_eq!(found, expected, "{extractor:?}");
    }
}

#[test]
fn rust_items_are_found_inside_macro_blocks() {
    let text = "\
impl Listener {
    cfg_net! { pub async fn bind() {} }
    serde::forward! { bool char }
    getter!(port);
    fn accept() {}
}
trait Poll { crate::cfg_io! { fn poll(); } }
cfg_if::cfg_if! {
    if #[cfg(unix)] { struct Fd { raw: i32 } }
    else if #[cfg(windows)] { fn handle() {} }
    else { fn nothing() {} }
}
";
    let expected = [
        "2 (2-2) method Listener.bind",
        "5 (5-5) method Listener.accept",
        "7 (7-7) interface Poll",
        "7 (7-7) method Poll.poll declaration",
        "9 (9-9) struct Fd",
        "9 (9-9) field Fd.raw",
        "10 (10-10) function handle",
        "11 (11-11) function nothing",
    ];
    assert_both_find("rust", text, &expected);
}

#[test]
fn a_script_s_inner_functions_are_symbols_and_its_locals_are_not() {
    let text = "\
function create(options) {
  const mount: MountFn = (
    node,
  ) => {
    const count = 1
    function update() {}
  }
  const names = options.map(it => it.name)
  const chosen = options.a ? (b) : c
  const sum = (a + b) * 2
  options.onError = () => {}
}
";
    let expected =
        ["1 (1-12) function create", "2 (2-7) function create.mount", "6 (6-6) function mount.update"];
    assert_both_find("typescript", text, &expected);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    for Fixture { name, language, text } in fixtures() {
        let saved = [b"\xEF\xBB\xBF", &text.replace("\n", "\r\n")[..]].concat();
        for extractor in EXTRACTORS {
            assert_eq!(describe(extractor, language, &saved), describe(extractor, language, &text), "{name}");
        }
    }
}

/// Checks what callers rely on for any text, and that the parser loses no name where it knows no more
/// about strings.
pub fn check_invariants(language: Language, text: &[u8]) {
    let [lines, syntax] = EXTRACTORS.map(|extractor| extract(extractor, language, text));
    let context = || format!("{language:?}: {:?}", text[..text.len().min(2000)].as_bstr());
    let line_count = text.lines().count() as u32;
    for symbols in [&lines, &syntax] {
        assert!(symbols.is_sorted_by_key(|symbol| symbol.name.start), "{}", context());
        for symbol in symbols {
            let is_inside = |range: &Range<u32>| !range.is_empty() && range.end as usize <= text.len();
            assert!(
                is_inside(&symbol.name) && symbol.scope.iter().all(is_inside),
                "{symbol:?} {}",
                context()
            );
            let lines = [1, symbol.first_line, symbol.line, symbol.last_line, line_count];
            assert!(lines.is_sorted(), "{symbol:?} {}", context());
        }
    }
    let is_kept =
        |symbol: &Symbol| syntax.binary_search_by_key(&symbol.name.start, |it| it.name.start).is_ok();
    let knows_more = matches!(language.name(), "JavaScript" | "TypeScript" | "PHP" | "Ruby" | "Shell");
    assert!(knows_more || lines.iter().all(is_kept), "{}", context());
}

#[test]
fn damaged_text_gives_sound_symbols() {
    let mut random = fastrand::Rng::with_seed(7);
    let rounds = 60 * std::env::var("NEARMISS_ROUNDS").map_or(1, |factor| factor.parse::<usize>().unwrap());
    for Fixture { language, text, .. } in fixtures() {
        for _ in 0..rounds {
            let mut text = text.clone();
            for _ in 0..random.usize(1..12) {
                let at = random.usize(..=text.len());
                match random.u8(..8) {
                    0 => text.truncate(at),
                    1..4 => drop(text.drain(at..text.len().min(at + random.usize(..30)))),
                    _ => text.insert(at, *random.choice(b"{}()[]<>\"'`/*\\#@:;,=.~\n\0\xFF").unwrap()),
                }
            }
            check_invariants(language, &text);
        }
    }
}

/// Each of these overflows the stack, or takes far too long, if nesting or look-ahead is unbounded.
#[test]
fn repetitive_text_is_survived() {
    let pieces = [
        "(",
        "{",
        "<",
        "a ",
        "a(b) ",
        "a::",
        "a,",
        "\\'",
        "/*",
        "`${",
        "=/[",
        "struct a {",
        "class A {\n",
        "function a() {\n",
        "a! {",
        "#if 0\n",
        "a = 1, ",
        "@a\n",
        "// a\n",
        "type a struct {\n",
        "void f() {\nstruct a {\n",
        "def a : b<\"c\">, ",
        "*/\nint a;",
        "new a() ",
        "a = {a: ",
        "a.a = ",
        "<<A\n",
        "<<<A ",
        "[[\n",
        "<script>",
        "def a = {\n",
        "class A:\n ",
        "self.a = 1\n",
    ];
    let languages =
        "c++ java go python rust typescript tablegen ruby shell perl lua php scala dart vue ipynb";
    for name in languages.split(' ') {
        for piece in pieces {
            // The parser takes the shorter text and leaves the longer one to the line rules.
            for size in [3_000, 300_000] {
                check_invariants(
                    Language::from_name(name).unwrap(),
                    piece.repeat(size / piece.len()).as_bytes(),
                );
            }
        }
    }
}

#[test]
fn kinds_round_trip_in_four_bits() {
    let kinds: Vec<_> = (0..=u8::MAX).filter_map(Kind::from_id).collect();
    assert_eq!(kinds.iter().map(|kind| kind.id()).collect::<Vec<_>>(), (0..14).collect::<Vec<_>>());
}
