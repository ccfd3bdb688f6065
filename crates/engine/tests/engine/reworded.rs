//! Half-remembered names, in search, definitions, references and completion.

use nearmiss_api::MatchClass;
use nearmiss_engine::{Coordinator, Cursor, Page};
use nearmiss_search::Access;

use crate::fixture::{Fixture, marked, search};

const FILES: &str = "\
=== port/src/crane.rs
pub struct CraneLoadBehavior;
pub fn remove_damaged_container() {}
pub fn calculate_harbour_fees() {}
=== port/src/reservation_slip.rs
pub struct ReservationSlip {
    berth: u8,
}
=== port/src/quay.rs
fn book(_: ReservationSlip, _: CraneLoadBehavior) {}
pub fn load_port_configuration() {}
=== port/tests/quay.rs
fn reserve_slip() {}
=== port/lib/pilot.rb
class Pilot
  def board_vessel_at_sea!
  end
end
=== port/lib/launch.rb
pilot.board_vessel_at_sea!
";

const CASES: [(&str, &str); 12] = [
    ("CraneLoadPolicy", "CraneLoadBehavior"),
    ("CraneBehavior", "CraneLoadBehavior"),
    ("LoadCraneBehavior", "CraneLoadBehavior"),
    ("CraneLaodPolicy", "CraneLoadBehavior"),
    ("delete_damaged_container", "remove_damaged_container"),
    ("remove_all_damaged_containers", "remove_damaged_container"),
    ("deleteDamagedContianer", "remove_damaged_container"),
    ("calc_harbour_fee", "calculate_harbour_fees"),
    ("compute_fees", "calculate_harbour_fees"),
    ("load_port_cfg", "load_port_configuration"),
    ("board_ship_at_sea", "board_vessel_at_sea"),
    // A test's helper has these very words.
    ("ReserveSlip", "ReservationSlip"),
];

#[test]
fn a_search_gives_the_definition_and_names_the_correction() {
    let snapshot = Fixture::index(FILES);
    for (typed, meant) in CASES {
        let results = search(&snapshot, typed, 10);
        let first = results.hits.first().unwrap_or_else(|| panic!("{typed} finds nothing"));
        assert!(first.definition && results.is_corrected(first), "{typed}: {first:?}");
        assert_eq!(marked(first)[0].trim_end_matches('!'), meant, "{typed}");
        assert_eq!(results.corrections[0].found, meant, "{typed}");
    }
    let hits = search(&snapshot, "ReserveSlip", 10).hits;
    assert!(hits.iter().any(|hit| hit.path == "tests/quay.rs" && hit.class == MatchClass::Style));
}

#[test]
fn definitions_references_and_completion_offer_it_too() {
    let snapshot = Fixture::index(FILES);
    let coordinator = Coordinator::new(&snapshot, Access::default(), None);
    for (typed, meant) in CASES {
        let found = coordinator.definitions(typed, 5, Cursor::default()).unwrap();
        assert_eq!((found.name.trim_end_matches('!'), found.definitions.len()), (meant, 1), "{typed}");
        let page = Page { offset: 0, limit: 5 };
        assert_eq!(coordinator.references(typed, page, Cursor::default(), 5).unwrap().name, meant, "{typed}");
        let suggestions = coordinator.suggest(typed, 5).unwrap().suggestions;
        assert!(
            suggestions.iter().any(|it| it.text == meant && it.is_correction),
            "{typed}: {suggestions:?}"
        );
    }
}

#[test]
fn a_name_that_exists_or_has_its_edits_given_is_not_reworded() {
    let snapshot = Fixture::index(&format!("{FILES}=== port/src/old.rs\nuse other::CraneLoadPolicy;\n"));
    let paths = |query| Vec::from_iter(search(&snapshot, query, 10).hits.into_iter().map(|hit| hit.path));
    assert_eq!(paths("CraneLoadPolicy"), ["src/old.rs"]);
    for nowhere in [
        "CraneBehavior~2",
        "CraneBehavior case:yes",
        "\"CraneBehavior\"",
        "CraneWinch",
        "ShipsBell",
        "fetch_port_taxes",
    ] {
        assert!(paths(nowhere).is_empty(), "{nowhere}");
    }
}
