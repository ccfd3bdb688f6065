//! Lets tests hold a writer between its steps, to search, edit or kill it there.

/// In a debug build with `NEARMISS_STEP_BY_STEP` set, prints the name and waits for a line of input.
pub(crate) fn reached(name: &str) {
    if cfg!(debug_assertions) && std::env::var_os("NEARMISS_STEP_BY_STEP").is_some() {
        println!("{name}");
        std::io::stdin().lines().next();
    }
}
