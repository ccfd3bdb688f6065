//! The lines around a hit, coloured.

use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};

use super::corpus::Corpus;
use super::cursor::matched_line;
use super::pane::Pane;
use super::syntax::Syntax;
use crate::terminal::printable;

const MATCH: Style = Style::new().fg(Color::Red).bold().underlined();
const CURSOR: Style = Style::new().bold().reversed();
/// More of a line than a screen shows.
const MAX_BYTES: usize = 1000;

/// `height` lines of the selected hit. The pane's `scroll` is kept within the file.
pub fn lines(corpus: &mut Corpus, pane: &mut Pane, height: u16) -> Vec<Line<'static>> {
    let (Some(current), Some(selected)) = (pane.line(), pane.selected) else { return Vec::new() };
    let (hit, scroll) = (&pane.listing.results.hits[selected], &mut pane.scroll);
    let (height, home) = (u32::from(height), current.saturating_sub(u32::from(height / 3)).max(1));
    let read = corpus.lines(hit, 1, 1).map(|head| head.line_count).and_then(|line_count| {
        let lowest = (line_count + 1).saturating_sub(height).max(home);
        let first = home.saturating_add_signed(*scroll).clamp(1, lowest);
        *scroll = first.cast_signed() - home.cast_signed();
        corpus.lines(hit, first, first + height)
    });
    let file = match read {
        Ok(file) => file,
        Err(error) => return vec![printable(error.to_string()).red().into()],
    };
    if let Some(reason) = &file.left_out {
        return vec![printable(format!("not in the index: {reason}")).dim().into()];
    }
    let (syntax, width) = (Syntax::of(&file.language), file.line_count.to_string().len());
    let paint = |(number, text): (u32, &str)| {
        let (mut text, mut matches) = matched_line(hit, number).unwrap_or((text, Vec::new()));
        let cursor = pane.cursor.as_ref().filter(|cursor| cursor.line == number);
        if let Some(cursor) = cursor.filter(|cursor| cursor.text != text) {
            (text, matches) = (&cursor.text, Vec::new());
        }
        let text = &text[..text.floor_char_boundary(MAX_BYTES)];
        let mut styles = vec![Style::new(); text.len()];
        syntax.as_ref().inspect(|syntax| syntax.colour(text, &mut styles));
        let marks = matches.into_iter().map(|range| (range, MATCH));
        for (range, mark) in marks.chain(cursor.map(|cursor| (cursor.range.clone(), CURSOR))) {
            styles.iter_mut().take(range.end).skip(range.start).for_each(|style| *style = style.patch(mark));
        }
        let gutter = format!("{number:>width$}");
        let mut line = Line::from(if number == current { gutter.yellow().reversed() } else { gutter.dim() });
        line.push_span(" ");
        let mut rest = text.as_bytes();
        for run in styles.chunk_by(PartialEq::eq) {
            let piece = rest.split_off(..run.len()).unwrap_or_default();
            line.push_span(Span::styled(printable(piece).replace('\t', "    "), run[0]));
        }
        line
    };
    (file.start_line..).zip(file.text.lines()).map(paint).collect()
}
