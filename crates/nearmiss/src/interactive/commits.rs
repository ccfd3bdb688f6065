//! The rows and the preview of a search for commits.

use anstyle::{AnsiColor, Effects};
use nearmiss_api::{CommitHit, MatchClass};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};

use crate::terminal::{commits, printable};

/// A commit on one line.
pub fn row(hit: &CommitHit) -> Line<'static> {
    let day = printable(format!("{} ", hit.commit.day()));
    let mut row = Line::from(vec![day.green(), printable(&hit.commit.subject).into()]);
    row.extend((hit.class == MatchClass::Typo).then(|| " near miss".yellow()));
    row
}

/// What `nearmiss search` prints of a commit, and then the rest of its message, from line `scroll` on.
/// `scroll` is kept within these.
pub fn preview(hit: &CommitHit, shows_repo: bool, scroll: &mut i32) -> Vec<Line<'static>> {
    let span =
        |(style, text): (anstyle::Style, String)| Span::styled(text.replace('\t', "    "), style_of(style));
    let found =
        commits::lines(hit, shows_repo).into_iter().map(|line| Line::from_iter(line.into_iter().map(span)));
    let body = hit.message.lines().skip(1).map(|line| printable(line).replace('\t', "    ").dim().into());
    let mut lines: Vec<Line> = found.chain(body).collect();
    *scroll = (*scroll).clamp(0, lines.len() as i32 - 1);
    lines.split_off(*scroll as usize)
}

fn style_of(style: anstyle::Style) -> Style {
    let colour = match style.get_fg_color() {
        Some(anstyle::Color::Ansi(AnsiColor::Red)) => Color::Red,
        Some(anstyle::Color::Ansi(AnsiColor::Green)) => Color::Green,
        Some(anstyle::Color::Ansi(AnsiColor::Yellow)) => Color::Yellow,
        Some(anstyle::Color::Ansi(AnsiColor::Magenta)) => Color::Magenta,
        _ => Color::Reset,
    };
    match style.get_effects() {
        effects if effects.contains(Effects::BOLD) => Style::new().fg(colour).bold(),
        effects if effects.contains(Effects::DIMMED) => Style::new().fg(colour).dim(),
        _ => Style::new().fg(colour),
    }
}
