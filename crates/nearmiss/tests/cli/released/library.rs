//! A program that uses every item of the library. It may only be added to.

use std::fmt::Debug;
use std::ops::{ControlFlow, Range};

use nearmiss::{Error, ErrorKind, GrepFile, GrepSummary, Hit, Index, Line, Pattern, Result, SearchResults};

use crate::scratch::Scratch;

fn is_data<T: Clone + Debug + Eq + Send + Sync + 'static>() {}
fn is_shared<T: Clone + Debug + Send + Sync + 'static>() {}
fn is_copied<T: Copy + Debug + Send + Sync>() {}
fn is_error<T: std::error::Error>() {}

#[test]
fn a_program_written_for_the_first_release_still_runs() -> Result<()> {
    let _ = [is_data::<SearchResults>, is_data::<Hit>, is_data::<Line>, is_data::<GrepFile>];
    let _ = [is_data::<GrepSummary>, is_data::<ErrorKind>, is_copied::<ErrorKind>, is_copied::<Pattern>];
    let _ = [is_shared::<Index>, is_shared::<Error>, is_error::<Error>];
    let _ = [ErrorKind::NoIndex, ErrorKind::Index, ErrorKind::Query, ErrorKind::Source];

    let scratch = Scratch::new();
    scratch.write("app/pods.go", "package pods\n\nfunc addPod() {}\n");
    scratch.write("other/notes.txt", "ADDPOD\n");
    let index = Index::open(scratch.home().join("index"))?;
    let (): () = index.add(scratch.tree().join("app"))?;
    let (): () = index.add_as("notes", scratch.tree().join("other"))?;
    let (): () = index.sync()?;

    let SearchResults { hits, has_more, corrections, warnings, .. } = index.search("adPod lang:go", 0..10)?;
    assert_eq!((has_more, corrections, warnings), (false, vec!["addPod".to_owned()], Vec::<String>::new()));
    let [Hit { source, path, line, is_definition, is_near_miss, lines, .. }] = Vec::try_into(hits).unwrap();
    assert_eq!((source, path, line), (String::from("app"), String::from("pods.go"), 3_u32));
    assert!(is_definition && is_near_miss && Vec::<Line>::len(&lines) > 0);

    let mut found = Vec::new();
    let pattern = Pattern::literal("addpod").ignore_case().whole_word().in_sources("app").in_paths("*.go");
    let GrepSummary { files, warnings, .. } =
        index.grep(pattern, |GrepFile { source, path, lines, .. }| {
            for Line { number, text, matches, .. } in lines {
                let marks: Vec<Range<usize>> = matches;
                found.push((source.clone() + "/" + &path, number, String::from(&text[marks[0].clone()])));
            }
            ControlFlow::Continue(())
        })?;
    assert_eq!(found, [("app/pods.go".to_owned(), 3_u32, "addPod".to_owned())]);
    assert_eq!((files, warnings), (1_usize, Vec::<String>::new()));

    let refused: Result<_, Error> = index.grep(Pattern::regex("("), |_| ControlFlow::Break(()));
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::Query);
    Ok(())
}
