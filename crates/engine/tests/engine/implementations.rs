//! Subtypes and overrides. The cases are written as those of references are, with the name that is listed
//! as a line's mark.

use std::collections::BTreeMap;

use nearmiss_engine::{Coordinator, Cursor};
use nearmiss_search::Access;

use crate::fixture::Fixture;
use crate::references::{cases, take_marks};

const CASES: &str = include_str!("references/implementations.txt");

#[test]
fn lists_subtypes_and_overrides_and_nothing_else() {
    for (queries, files) in cases(CASES) {
        let (text, marks) = take_marks(files);
        let snapshot = Fixture::index(&text);
        for (position, query) in queries.split(" | ").enumerate() {
            let found = Coordinator::new(&snapshot, Access::default(), None)
                .implementations(query, 100, Cursor::default())
                .unwrap();
            let listed = found.definitions.iter().map(|it| {
                (format!("{}/{}:{}", it.location.repo, it.location.path, it.symbol.line), &*it.symbol.name)
            });
            // A line has a mark for each query, with `-` where it is not listed.
            let expected =
                marks.iter().map(|(place, mark)| (place.clone(), mark.split(" | ").nth(position).unwrap()));
            let expected: BTreeMap<_, _> = expected.filter(|(_, name)| *name != "-").collect();
            assert_eq!(listed.collect::<BTreeMap<_, _>>(), expected, "{query}");
            assert!(found.coverage.complete && found.definitions.len() == expected.len());
        }
    }
}
