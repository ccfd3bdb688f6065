//! Runs git against a server: with credentials, without prompts and not for ever.

use std::io::{Read, Write};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::credentials::Credentials;
use super::error::{Error, Result};
use super::store::{Store, piped, summary};

/// The timeout for a whole transfer, even one that keeps trickling.
const MAX_TRANSFER: Duration = Duration::from_secs(6 * 3600);

pub(super) struct Server<'a> {
    /// Without credentials.
    pub url: &'a str,
    pub credentials: Option<&'a Credentials>,
    pub stall_limit: Duration,
    pub stop: &'a AtomicBool,
}

enum Event {
    Output(Vec<u8>),
    OutputClosed,
    Complaint(Vec<u8>),
}

impl Server<'_> {
    /// Runs `git ARGUMENTS -- URL` and returns what it prints.
    pub fn run(&self, store: &Store, arguments: &[&str], input: String) -> Result<Vec<u8>> {
        let mut child = self.command(store, arguments).spawn().map_err(Error::CannotRun)?;
        let mut stdin = piped(&mut child.stdin);
        thread::spawn(move || stdin.write_all(input.as_bytes()));
        let (sender, events) = mpsc::channel();
        forward(piped(&mut child.stdout), sender.clone(), Event::Output, Some(Event::OutputClosed));
        forward(piped(&mut child.stderr), sender, Event::Complaint, None);

        let (mut output, mut complaint, mut output_closed) = (Vec::new(), Vec::new(), false);
        let started = Instant::now();
        let mut last_heard = started;
        loop {
            if last_heard.elapsed() > self.stall_limit
                || started.elapsed() > MAX_TRANSFER
                || self.stop.load(Relaxed)
            {
                kill_with_helpers(&mut child);
                return Err(Error::Stalled { url: self.url.to_owned(), waited: started.elapsed() });
            }
            match events.recv_timeout(Duration::from_millis(100)) {
                Ok(Event::Output(bytes)) => output.extend(bytes),
                Ok(Event::OutputClosed) => output_closed = true,
                Ok(Event::Complaint(bytes)) => {
                    complaint.drain(..complaint.len().saturating_sub(1 << 14));
                    complaint.extend(bytes);
                }
                Err(RecvTimeoutError::Disconnected) => break,
                // A shared SSH connection or a credential cache outlives git and holds its error pipe.
                Err(_) if output_closed && matches!(child.try_wait(), Ok(Some(_))) => break,
                Err(_) => continue,
            }
            last_heard = Instant::now();
        }
        if child.wait().map_err(Error::CannotRun)?.success() {
            Ok(output)
        } else {
            Err(self.failure(&complaint))
        }
    }

    fn command(&self, store: &Store, arguments: &[&str]) -> Command {
        let mut command = store.git();
        command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_ASKPASS", ""), ("GCM_INTERACTIVE", "never")]);
        // Every ssh prompt goes to a program that declines. Unlike BatchMode, this needs no change to the
        // user's ssh command.
        command.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
        if let Some(credentials) = self.credentials {
            credentials.give_to(&mut command, self.url);
        }
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.args(arguments).args(["--", self.url]);
        command
    }

    fn failure(&self, complaint: &[u8]) -> Error {
        let mut message = summary(complaint);
        if let Some(credentials) = self.credentials {
            message = credentials.redact(&message);
        }
        if message.contains("terminal prompts disabled") {
            message += "; give a token or set up a git credential helper";
        } else if message.contains("Host key verification failed") {
            message += " Connect once with ssh to accept the host's key.";
        }
        Error::Fetch { url: self.url.to_owned(), message }
    }
}

fn forward(
    mut pipe: impl Read + Send + 'static,
    sender: Sender<Event>,
    event: fn(Vec<u8>) -> Event,
    last: Option<Event>,
) {
    thread::spawn(move || {
        let mut buffer = [0; 1 << 14];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            sender.send(event(buffer[..length].to_vec()))?;
        }
        last.map_or(Ok(()), |last| sender.send(last))
    });
}

/// Errors are ignored: they mean that the processes have already ended.
fn kill_with_helpers(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    let _ = child.kill();
    let _ = child.wait();
}
