mod grep;

use std::process::ExitCode;

fn main() -> ExitCode {
    let mut args = std::env::args_os().skip(1);
    let outcome = if grep::called_as_rg() || args.next().is_some_and(|command| command == "grep") {
        grep::run(args.collect())
    } else {
        Err(anyhow::anyhow!("usage: nearmiss grep [FLAGS] PATTERN [PATH...]"))
    };
    outcome.unwrap_or_else(|error| {
        grep::complain(format_args!("{error:#}"));
        ExitCode::from(2)
    })
}
