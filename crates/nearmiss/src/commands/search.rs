pub fn run(
    _: Option<nearmiss_index::Directory>,
    _: crate::arguments::SearchArguments,
) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("ranked search is not built yet")
}
