//! The former entry point, until `cli` calls [`debug`](super::debug).

pub(crate) struct Launch {
    pub file: Option<std::path::PathBuf>,
    pub runtime: Option<crate::plan::Runtime>,
    pub seed: u64,
    pub ascii: bool,
    pub background: Option<super::Background>,
    pub mouse: bool,
    pub load: crate::cli::load::LoadArgs,
}

pub(crate) fn run(launch: Launch) -> color_eyre::Result<()> {
    let Launch { file, runtime, seed, ascii, background, mouse, load } = launch;
    let options = super::Options { runtime, seed, scheduler: None, load: load.options() };
    super::debug(super::Arguments { file, options, ascii, background, mouse })
}
