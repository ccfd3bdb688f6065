//! The definitions that are a whole file, as a component is.

use super::definitions::Definition;
use super::file::NamedSymbol;
use super::ranker::FileRanker;
use crate::passage::Passage;
use crate::query::QualifiedName;
use crate::{component, rank};

/// The components of this name, in no order.
pub(super) fn find<'a>(ranker: &FileRanker<'a>, wanted: &QualifiedName) -> Vec<Definition<'a>> {
    let symbol = component::symbol(&wanted.name);
    let found = ranker.scope.map_segments(ranker.visible, |segment| {
        let mut found = Vec::new();
        for (row, _, blob) in component::files(segment.part, &wanted.name)? {
            let mut file = None;
            ranker
                .visit_files(segment, blob, 1.0, |copy| file = file.or((copy.row == row).then_some(copy)))?;
            let Some(mut file) = file else { continue };
            file.points += rank::definition(symbol.kind, symbol.is_declaration);
            let passage = Passage::around(segment.part, blob, 1..=1)?;
            let line = passage.lines(1..=1).next().and_then(|(_, line)| passage.get(&line));
            found.push(Definition {
                file,
                symbol: NamedSymbol::read(segment.part, blob, &passage, &symbol)?,
                is_within_qualifier: wanted.qualifiers.is_empty(),
                line: line.unwrap_or_default().to_vec(),
                name_in_line: 0..0,
            });
        }
        Ok(found)
    });
    found.into_iter().flatten().collect()
}
