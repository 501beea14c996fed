//! `stanchion completions` and `stanchion man`, which are made from the same definitions as `--help`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct CompletionsArgs {
    /// The shell to write the script for
    shell: Shell,
}

#[derive(clap::Args)]
pub(crate) struct ManArgs {
    /// The command whose page to print, as in `approval run` [default: stanchion itself]
    command: Vec<String>,
    /// Write the pages of all commands into this folder
    #[arg(short, long, value_name = "FOLDER", conflicts_with = "command")]
    output: Option<PathBuf>,
}

pub(crate) fn completions(args: CompletionsArgs, mut root: Command) -> Result<(), Failure> {
    // The generator panics if it cannot write, as on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut root, "stanchion", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

pub(crate) fn man(args: ManArgs, root: Command) -> Result<(), Failure> {
    if let Some(folder) = &args.output {
        let written = std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(root, folder));
        return written.map_err(|error| Failure::in_file(folder, error));
    }
    let mut root = root.disable_help_subcommand(true);
    root.build();
    let command = args.command.iter().try_fold(&root, |command, name| {
        command.find_subcommand(name).ok_or_else(|| Failure::error(format!("there is no command {name}")))
    })?;
    Ok(Man::new(command.clone()).render(&mut io::stdout())?)
}
