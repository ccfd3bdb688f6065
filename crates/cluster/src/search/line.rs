//! Messages of any size between two threads on different machines: in order, at the receiver's pace,
//! and with notice when the other end is gone.
//!
//! NATS may drop what it carries, so frames are counted, and a gap ends the line.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

use async_nats::{Client, Message, StatusCode, Subject};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::UnboundedSender;

/// How often an idle line says that it is there, and a waiting thread asks whether to give up.
pub const TICK: Duration = Duration::from_millis(100);
/// An end that says nothing for this many ticks is gone.
const SILENT_TICKS: u32 = 15;
/// The first frame goes to the queue group again this often until somebody speaks, since NATS can take
/// minutes to notice that the member it picked has frozen or lost its network.
const REPEAT_TICKS: u32 = 3;
/// How many frames may be on their way or unread.
const WINDOW: u32 = 8;
const LARGEST_FRAME: usize = 64 << 10;
const HEADER_ROOM: usize = 16;

pub struct Outgoing {
    pub to: Subject,
    pub from: Subject,
    pub frame: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    kind: Kind,
    /// The frames of data that this end sent before, and those that it has read.
    sent: u32,
    read: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Kind {
    /// Of a message that goes on.
    Part,
    LastPart,
    Pulse,
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// Nobody listens where the line was to go.
    Unanswered,
    Lost,
    /// This end stopped waiting.
    GivenUp,
}

pub struct Line {
    address: Subject,
    client: Client,
    outbox: UnboundedSender<Outgoing>,
    state: Mutex<State>,
    changed: Condvar,
    /// For work that should stop when nobody waits for it.
    pub is_over: AtomicBool,
}

struct State {
    /// A queue group, until one of its members has spoken.
    peer: Subject,
    has_heard: bool,
    first_frame: Vec<u8>,
    unread: VecDeque<(Kind, Vec<u8>)>,
    sent: u32,
    received: u32,
    /// What the other end was last told of the frames read here, and what it has said of its own.
    told_read: u32,
    read_there: u32,
    ticks_unheard: u32,
    has_spoken_this_tick: bool,
    ending: Option<Ending>,
}

impl Line {
    pub fn new(address: Subject, peer: Subject, client: Client, outbox: UnboundedSender<Outgoing>) -> Self {
        let state = State {
            peer,
            has_heard: false,
            first_frame: Vec::new(),
            unread: VecDeque::new(),
            sent: 0,
            received: 0,
            told_read: 0,
            read_there: 0,
            ticks_unheard: 0,
            has_spoken_this_tick: false,
            ending: None,
        };
        Self { address, client, outbox, state: state.into(), changed: Condvar::new(), is_over: false.into() }
    }

    /// Blocks while the other end is a window behind.
    pub fn send(&self, mut message: &[u8], gives_up: &dyn Fn() -> bool) -> Result<(), Ending> {
        let room = self.client.max_payload().min(LARGEST_FRAME).saturating_sub(HEADER_ROOM).max(1);
        loop {
            let may_send = |state: &State| {
                state.ending.is_none()
                    && state.sent.wrapping_sub(state.read_there) < if state.has_heard { WINDOW } else { 1 }
            };
            let (mut state, part) = (self.wait(may_send, gives_up)?, &message[..message.len().min(room)]);
            message = &message[part.len()..];
            self.post(&mut state, if message.is_empty() { Kind::LastPart } else { Kind::Part }, part);
            state.sent = state.sent.wrapping_add(1);
            if message.is_empty() {
                return Ok(());
            }
        }
    }

    /// What came before the line ended can still be read.
    pub fn receive(&self, gives_up: &dyn Fn() -> bool) -> Result<Vec<u8>, Ending> {
        let mut message = Vec::new();
        loop {
            let mut state = self.wait(|state| !state.unread.is_empty(), gives_up)?;
            let (kind, part) = state.unread.pop_front().expect("it was waited for");
            let is_first_of_many = kind == Kind::Part && state.read() == 1;
            if is_first_of_many || state.read().wrapping_sub(state.told_read) >= WINDOW / 2 {
                self.post(&mut state, Kind::Pulse, &[]);
            }
            drop(state);
            message.extend(part);
            if kind == Kind::LastPart {
                return Ok(message);
            }
        }
    }

    pub fn close(&self) {
        let mut state = self.lock();
        if state.has_heard {
            self.post(&mut state, Kind::Close, &[]);
        }
        self.end(state, Ending::GivenUp);
    }

    pub fn take_in(&self, message: Message) {
        let mut state = self.lock();
        if message.status == Some(StatusCode::NO_RESPONDERS) {
            let ending = if state.has_heard { Ending::Lost } else { Ending::Unanswered };
            return self.end(state, ending);
        }
        if state.has_heard && message.reply.as_ref() != Some(&state.peer) {
            return refuse(message, &self.outbox);
        }
        let frame = postcard::take_from_bytes::<Header>(&message.payload).ok();
        let frame = frame.filter(|(header, _)| header.sent == state.received && header.kind != Kind::Close);
        let Some(((header, part), peer)) = frame.zip(message.reply).filter(|_| state.ending.is_none()) else {
            return self.end(state, Ending::Lost);
        };
        (state.peer, state.has_heard, state.ticks_unheard, state.read_there) = (peer, true, 0, header.read);
        if header.kind != Kind::Pulse {
            state.received = state.received.wrapping_add(1);
            state.unread.push_back((header.kind, part.to_vec()));
        }
        drop(state);
        self.changed.notify_all();
    }

    /// Silence is counted in ticks and not in time, so a process that was itself held up blames nobody.
    pub fn tick(&self) {
        let mut state = self.lock();
        state.ticks_unheard += 1;
        if state.ticks_unheard > SILENT_TICKS {
            return self.end(state, Ending::Lost);
        }
        if state.has_heard && !state.has_spoken_this_tick {
            self.post(&mut state, Kind::Pulse, &[]);
        } else if !state.has_heard && state.sent > 0 && state.ticks_unheard.is_multiple_of(REPEAT_TICKS) {
            self.publish(&state, state.first_frame.clone());
        }
        state.has_spoken_this_tick = false;
    }

    fn post(&self, state: &mut State, kind: Kind, part: &[u8]) {
        (state.told_read, state.has_spoken_this_tick) = (state.read(), true);
        let mut frame = encode(&Header { kind, sent: state.sent, read: state.told_read });
        frame.extend(part);
        if !state.has_heard {
            state.first_frame.clone_from(&frame);
        }
        self.publish(state, frame);
    }

    fn publish(&self, state: &State, frame: Vec<u8>) {
        if state.ending.is_none() {
            // Without the switchboard's task nothing is heard either, which ends the line.
            let _ = self.outbox.send(Outgoing { to: state.peer.clone(), from: self.address.clone(), frame });
        }
    }

    fn end(&self, mut state: MutexGuard<State>, ending: Ending) {
        state.ending.get_or_insert(ending);
        drop(state);
        self.is_over.store(true, Relaxed);
        self.changed.notify_all();
    }

    fn wait(
        &self,
        is_ready: impl Fn(&State) -> bool,
        gives_up: &dyn Fn() -> bool,
    ) -> Result<MutexGuard<'_, State>, Ending> {
        let mut state = self.lock();
        while !is_ready(&state) {
            if let Some(ending) = state.ending.or_else(|| gives_up().then_some(Ending::GivenUp)) {
                return Err(ending);
            }
            state = self.changed.wait_timeout(state, TICK).expect("no holder panics").0;
        }
        Ok(state)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }
}

impl State {
    fn read(&self) -> u32 {
        self.received.wrapping_sub(self.unread.len() as u32)
    }
}

/// Sends away somebody who speaks on a line that is over, or has been taken by another.
pub fn refuse(message: Message, outbox: &UnboundedSender<Outgoing>) {
    let is_closing =
        postcard::from_bytes(&message.payload).is_ok_and(|header: Header| header.kind == Kind::Close);
    if let Some(to) = message.reply.filter(|_| !is_closing) {
        let frame = encode(&Header { kind: Kind::Close, sent: 0, read: 0 });
        let _ = outbox.send(Outgoing { to, from: message.subject, frame });
    }
}

fn encode(header: &Header) -> Vec<u8> {
    postcard::to_stdvec(header).expect("a header is plain data")
}
