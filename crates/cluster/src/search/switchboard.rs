//! All lines of one process, behind one subscription.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use async_nats::{Message, Subject, Subscriber};
use futures_util::StreamExt;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::MissedTickBehavior;

use super::line::{Line, Outgoing, TICK, refuse};
use crate::connection::{Connection, runtime};

pub struct Switchboard {
    pub connection: Connection,
    /// A line's address is this and its number.
    prefix: String,
    next_number: AtomicU64,
    lines: Mutex<HashMap<u64, Arc<Line>>>,
    /// Sending never blocks, even while NATS is away. Each line's window bounds what waits here.
    outbox: UnboundedSender<Outgoing>,
}

/// Closes its line when dropped.
pub struct OpenLine {
    line: Arc<Line>,
    number: u64,
    switchboard: Arc<Switchboard>,
}

impl Switchboard {
    pub fn start(connection: Connection) -> Arc<Self> {
        let inbox = connection.client.new_inbox();
        let prefix = connection.subject(&format!("line.{}.", inbox.rsplit('.').next().unwrap_or_default()));
        let incoming = runtime().block_on(connection.client.subscribe(format!("{prefix}*")));
        let incoming = incoming.expect("the subject is well formed, and the client never closes");
        let (outbox, outgoing) = mpsc::unbounded_channel();
        runtime().spawn(publish(connection.clone(), outgoing));
        let switchboard =
            Arc::new(Self { connection, prefix, next_number: 0.into(), lines: Mutex::default(), outbox });
        runtime().spawn(listen(Arc::downgrade(&switchboard), incoming));
        switchboard
    }

    /// The line's first message goes to one of those who listen to `subject`.
    pub fn dial(self: &Arc<Self>, subject: Subject) -> OpenLine {
        let number = self.next_number.fetch_add(1, Relaxed);
        let address = format!("{}{number}", self.prefix).into();
        let line = Arc::new(Line::new(address, subject, self.connection.client.clone(), self.outbox.clone()));
        self.lines().insert(number, Arc::clone(&line));
        OpenLine { line, number, switchboard: Arc::clone(self) }
    }

    /// Takes the first frame of somebody else's line.
    pub fn accept(self: &Arc<Self>, first: Message) -> Option<OpenLine> {
        let line = self.dial(first.reply.clone()?);
        line.take_in(first);
        Some(line)
    }

    fn route(&self, message: Message) {
        let number = message.subject.strip_prefix(&self.prefix).and_then(|number| number.parse().ok());
        let line = number.and_then(|number: u64| self.lines().get(&number).cloned());
        match line {
            Some(line) => line.take_in(message),
            None => refuse(message, &self.outbox),
        }
    }

    fn lines(&self) -> MutexGuard<'_, HashMap<u64, Arc<Line>>> {
        self.lines.lock().expect("no holder panics")
    }
}

async fn listen(switchboard: Weak<Switchboard>, mut incoming: Subscriber) {
    let mut ticks = tokio::time::interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let message = tokio::select! {
            Some(message) = incoming.next() => Some(message),
            _ = ticks.tick() => None,
        };
        match (switchboard.upgrade(), message) {
            (None, _) => return,
            (Some(switchboard), Some(message)) => switchboard.route(message),
            (Some(switchboard), None) => switchboard.lines().values().for_each(|line| line.tick()),
        }
    }
}

/// Every frame names its sender, so NATS itself says when the receiver is gone.
async fn publish(connection: Connection, mut outgoing: UnboundedReceiver<Outgoing>) {
    while let Some(Outgoing { to, from, frame }) = outgoing.recv().await {
        if let Err(error) = connection.client.publish_with_reply(to, from, frame.into()).await {
            tracing::warn!(cause = error.to_string(), "a message cannot be sent to NATS");
        }
    }
}

impl Deref for OpenLine {
    type Target = Line;

    fn deref(&self) -> &Line {
        &self.line
    }
}

impl Drop for OpenLine {
    fn drop(&mut self) {
        self.line.close();
        self.switchboard.lines().remove(&self.number);
    }
}
