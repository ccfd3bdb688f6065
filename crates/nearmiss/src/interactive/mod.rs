//! `nearmiss` without a query: a search that answers as you type.
//!
//! Keys change the [`State`], which [`view`] draws. Each search runs on a thread of its own, and the
//! next one cancels it. Looking up a name opens a new pane over the current one.

mod commits;
mod corpus;
mod cursor;
mod editor;
mod listing;
mod pane;
mod preview;
mod prompt;
mod screen;
mod state;
mod syntax;
mod view;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use nearmiss_engine::Engine;
use ratatui::crossterm::event;

use self::corpus::Corpus;
use self::screen::Screen;
pub use self::screen::is_possible;
use self::state::{Action, State};

/// How long to wait for a key before looking for the answer of a running search.
const ANSWER_POLL: Duration = Duration::from_millis(4);
/// How often the progress of indexing is drawn.
const PROGRESS_TICK: Duration = Duration::from_millis(200);

/// Runs until the user quits.
pub fn run(engine: Engine) -> Result<ExitCode> {
    let engine = Arc::new(engine);
    let mut state = State::new(Corpus::open(&engine)?);
    screen::restore_on_sudden_exit()?;
    while run_screen(&mut state)? == Action::Edit {
        let (file, line) = state.chosen().expect("only a file on this machine is chosen");
        let edited = screen::lend(|| editor::open(&file, line));
        state.resume(Corpus::open(&engine)?, edited.err());
    }
    Ok(ExitCode::SUCCESS)
}

/// Holds the screen until the user quits or opens the editor.
fn run_screen(state: &mut State) -> Result<Action> {
    let mut screen = Screen::enter()?;
    loop {
        screen.draw(|frame| view::draw(frame, state))?;
        if !wait_for_answer(state)? {
            state.handle(event::read()?);
            // Keys that came together make one search.
            while event::poll(Duration::ZERO)? {
                state.handle(event::read()?);
            }
            state.catch_up();
        }
        if let Some(action) = state.take_action() {
            return Ok(action);
        }
    }
}

/// Whether a running search answered, or has progress to show, before the next key came.
fn wait_for_answer(state: &mut State) -> Result<bool> {
    let started = Instant::now();
    while state.is_searching() && !event::poll(ANSWER_POLL)? {
        if state.take_answer()? || started.elapsed() > PROGRESS_TICK && state.corpus.task().is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
