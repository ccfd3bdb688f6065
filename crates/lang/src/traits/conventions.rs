//! The naming and header conventions that mark a file's traits.
//!
//! Names that libraries also give their own source (`testing`, `external`, `gen`, `spec`) are left out.

use std::ops::Range;

use bstr::ByteSlice;

use super::set::Traits;
use crate::identifier::subwords;
use crate::text::{file_name, without_bom};

impl Traits {
    /// Judges by common conventions. `path` is relative to the repository; `head` is the first few KB.
    pub fn detect(path: &[u8], head: &[u8]) -> Traits {
        from_path(path).with(Traits::GENERATED, is_generated(path, head))
    }
}

/// The test and vendored traits.
fn from_path(path: &[u8]) -> Traits {
    let name = file_name(path);
    let mut traits = Traits::default().with(Traits::TEST, is_test_name(name));
    let mut parent: &[u8] = b"";
    for folder in path[..path.len() - name.len()].split(|&byte| byte == b'/') {
        // Below `src/main` of a JVM project, folders spell a package, and `org/x/test` is product code.
        if parent == b"src" && folder == b"main" && is_jvm_source(name) {
            break;
        }
        traits = traits | from_folder(folder, parent);
        parent = folder;
    }
    traits
}

fn is_jvm_source(name: &[u8]) -> bool {
    ends_with_any(name, &[".java", ".kt", ".groovy", ".scala"])
}

fn from_folder(folder: &[u8], parent: &[u8]) -> Traits {
    let mut buffer = [0; 24];
    let lower = &mut buffer[..folder.len().min(24)];
    lower.copy_from_slice(&folder[..lower.len()]);
    lower.make_ascii_lowercase();
    match &*lower {
        b"test" | b"tests" | b"testdata" | b"test_data" | b"test-data" | b"testsuite" | b"testfixtures"
        | b"unittest" | b"unittests" | b"selftests" | b"e2e" | b"__tests__" | b"__mocks__"
        | b"__snapshots__" | b"__fixtures__" => Traits::TEST,
        // Test doubles and helpers.
        b"mock" | b"mocks" | b"fake" | b"fakes" | b"stubs" | b"fixtures" | b"testutil" | b"testutils"
        | b"test_utils" | b"test-utils" | b"testhelpers" | b"test_helpers" => Traits::TEST,
        b"vendor" | b"vendored" | b"_vendor" | b"third_party" | b"third-party" | b"thirdparty"
        | b"3rdparty" | b"3rd_party" | b"node_modules" | b"bower_components" | b"site-packages" => {
            Traits::VENDORED
        }
        _ if ends_with_any(folder, &["-tests", "_tests", ".Tests", "UnitTests"]) => Traits::TEST,
        // Source sets such as `src/integTest`.
        _ if parent == b"src" && folder.ends_with(b"Test") => Traits::TEST,
        _ => Traits::default(),
    }
}

fn is_test_name(name: &[u8]) -> bool {
    let Some((stem, extension)) = name.rsplit_once_str(".") else { return false };
    ends_with_any(stem, &["_test", "_tests", "-test", "_unittest", ".test", ".spec"])
        || is_double(stem, extension)
        || match extension {
            b"py" => stem.starts_with(b"test_") || stem == b"conftest" || stem == b"tests",
            b"rb" => stem.ends_with(b"_spec"),
            b"rs" => stem == b"tests",
            b"cs" | b"swift" => stem.len() > 5 && stem.ends_with(b"Tests"),
            _ => false,
        }
}

/// `mock_store`, `store.fake`, `StubStore` and the like. In C a stub or a fake is mostly a part of the product.
fn is_double(stem: &[u8], extension: &[u8]) -> bool {
    let words = subwords(stem);
    let is_marker = |word: &Range<usize>| {
        let is = |marker: &str| stem[word.clone()].eq_ignore_ascii_case(marker.as_bytes());
        is("mock") || is("mocks") || (is("fake") || is("stub")) && !matches!(extension, b"c" | b"h" | b"S")
    };
    matches!(&words[..], [first, .., last] if is_marker(first) || is_marker(last))
}

fn is_generated(path: &[u8], head: &[u8]) -> bool {
    const ENDINGS: &[&str] = &[
        ".pb.go",
        ".pb.cc",
        ".pb.h",
        "_pb2.py",
        "_pb2.pyi",
        "_pb2_grpc.py",
        ".min.js",
        ".min.css",
        ".js.map",
        ".css.map",
        ".g.dart",
        ".g.cs",
        ".Designer.cs",
        "-lock.json",
        "-lock.yaml",
        ".lock",
    ];
    let name = file_name(path);
    let is_bundle =
        ends_with_any(name, &[".js", ".cjs", ".mjs", ".css"]) && path.split_str("/").any(|it| it == b"dist");
    ends_with_any(name, ENDINGS) || is_bundle || name == b"go.sum" || has_generated_notice(without_bom(head))
}

/// Only the file's opening comments count: further down, a generator's source holds the notice that it
/// prints.
fn has_generated_notice(head: &[u8]) -> bool {
    let mut in_block = false;
    for line in head.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()) {
        let is_comment = match line {
            [b'/', b'*', ..] | [b'<', b'!', b'-', ..] => {
                in_block = true;
                true
            }
            [b'#', next, ..] => !next.is_ascii_lowercase(),
            [b'/', b'/', ..] | [b'-', b'-', ..] | [b'<', b'?', ..] | [b'#' | b';' | b'%' | b'!', ..] => true,
            _ => false,
        };
        if !is_comment && !in_block {
            return false;
        }
        if is_notice(line) {
            return true;
        }
        in_block &= !ends_with_any(line, &["*/", "-->"]);
    }
    false
}

fn is_notice(line: &[u8]) -> bool {
    const OPENINGS: &[&str] = &[
        "code generated",
        "generated by",
        "generated from",
        "generated file",
        "autogenerated",
        "auto-generated",
        "auto generated",
        "automatically generated",
        "machine generated",
    ];
    const SUBJECTS: &[&str] =
        &["this file is ", "this file was ", "this file has been ", "this is a ", "this is an "];
    let has_word = memchr::memchr2_iter(b'g', b'G', line)
        .any(|at| line.get(at..at + 9).is_some_and(|word| word.eq_ignore_ascii_case(b"generated")));
    if !has_word {
        return false;
    }
    let sentence = line.trim_start_with(|it| !it.is_ascii_alphabetic());
    let lower = sentence.to_ascii_lowercase();
    let opens = |text: &[u8]| OPENINGS.iter().any(|it| text.starts_with(it.as_bytes()));
    let says_so = |subject: &&str| {
        lower.split_once_str(subject).is_some_and(|(_, rest)| rest.starts_with(b"generated") || opens(rest))
    };
    line.contains_str("@generated")
        || line.contains_str("<auto-generated")
        || lower.contains_str("do not edit")
        || lower.contains_str("do not modify")
        // In lower case, the words may be the middle of a wrapped sentence.
        || opens(&lower) && sentence[0].is_ascii_uppercase()
        || SUBJECTS.iter().any(says_so)
}

fn ends_with_any(text: &[u8], endings: &[&str]) -> bool {
    endings.iter().any(|ending| text.ends_with(ending.as_bytes()))
}
