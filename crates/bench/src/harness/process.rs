//! Running and timing whole processes.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use wait4::Wait4;

pub struct Usage {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_bytes: u64,
}

pub struct Run {
    pub usage: Usage,
    stdout: File,
}

pub struct Timed {
    pub seconds: f64,
    pub output: Vec<u8>,
}

impl Run {
    pub fn output(self) -> io::Result<Vec<u8>> {
        contents(self.stdout)
    }
}

/// Runs a command once, with its output going to memory so that no disk or reader slows it.
pub fn run(command: &mut Command) -> Result<Run> {
    let (stdout, stderr) = (memory_file()?, memory_file()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    // Linux starts a child's peak memory at its parent's, unless that is forgotten first.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let started = Instant::now();
    let ended = command.spawn().and_then(Wait4::wait4).with_context(|| format!("{command:?}"))?;
    let seconds = started.elapsed().as_secs_f64();
    let complaint = contents(stderr)?;
    // Status 1 is "nothing found", but csearch also gives it for errors, and has then printed a message.
    let is_csearch = ["csearch", "cindex"].iter().any(|name| command.get_program() == *name);
    let found_nothing = ended.status.code() == Some(1) && (complaint.is_empty() || !is_csearch);
    ensure!(
        ended.status.success() || found_nothing,
        "{command:?}: {}\n{}",
        ended.status,
        complaint.trim().as_bstr()
    );
    let cpu_seconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
    Ok(Run { usage: Usage { seconds, cpu_seconds, peak_bytes: ended.rusage.maxrss }, stdout })
}

/// The median time of several runs, and the output of the first.
pub fn time(command: &mut Command) -> Result<Timed> {
    let (seconds, stdout) = repeat(|| run(command).map(|run| (run.usage.seconds, run.stdout)))?;
    Ok(Timed { seconds, output: contents(stdout)? })
}

/// The median time of as many calls as [`is_enough`] asks for, and what the first gave.
pub fn repeat<T>(mut once: impl FnMut() -> Result<(f64, T)>) -> Result<(f64, T)> {
    let (seconds, first) = once()?;
    let mut times = vec![seconds];
    while !is_enough(&times) {
        times.push(once()?.0);
    }
    Ok((median(times).unwrap_or_default(), first))
}

/// The number after `name` in one of a process's files under `/proc`.
pub fn counter(process: &str, file: &str, name: &str) -> Option<u64> {
    let text = std::fs::read_to_string(format!("/proc/{process}/{file}")).ok()?;
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

/// A slow command runs once. A quick one runs five times, and more while that costs next to nothing.
fn is_enough(times: &[f64]) -> bool {
    times[0] >= 0.5 || times.len() >= 25 || (times.len() >= 5 && times.iter().sum::<f64>() >= 0.2)
}

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let upper = *values.get(values.len() / 2)?;
    Some(upper.midpoint(values[(values.len() - 1) / 2]))
}

#[cfg(target_os = "linux")]
fn memory_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("output", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

#[cfg(not(target_os = "linux"))]
fn memory_file() -> io::Result<File> {
    tempfile::tempfile()
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quicker_commands_are_repeated_more() {
        let runs = |seconds: f64| (1..).find(|&count| is_enough(&vec![seconds; count])).unwrap();
        assert_eq!([2.0, 0.5, 0.4, 0.03, 0.001].map(runs), [1, 1, 5, 7, 25]);
    }

    #[test]
    fn the_median_is_the_middle() {
        assert_eq!(median(vec![9.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(median(vec![9.0, 1.0, 2.0, 4.0]), Some(3.0));
        assert_eq!(median(Vec::new()), None);
    }

    #[test]
    #[cfg(unix)]
    fn finding_nothing_is_not_a_failure() {
        let shell = |script| time(Command::new("sh").args(["-c", script]));
        assert_eq!(shell("echo line; exit 1").unwrap().output, b"line\n");
        assert!(shell("echo broken >&2; exit 2").is_err_and(|error| error.to_string().ends_with("\nbroken")));
    }
}
