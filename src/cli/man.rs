//! `stormglass man`: one page that covers every command.

use std::io::{self, Write};

use clap::Command;
use clap_mangen::Man;

pub(super) fn render(mut command: Command, out: &mut impl Write) -> io::Result<()> {
    command.build();
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_description_section(out)?;
    page.render_options_section(out)?;
    let is_shown = |it: &&Command| !it.is_hide_set() && it.get_name() != "help";
    for subcommand in command.get_subcommands().filter(is_shown) {
        let (part, mut sections) = (Man::new(subcommand.clone()), Vec::new());
        part.render_synopsis_section(&mut sections)?;
        part.render_description_section(&mut sections)?;
        part.render_options_section(&mut sections)?;
        writeln!(out, ".SH \"STORMGLASS {}\"", subcommand.get_name().to_uppercase())?;
        out.write_all(String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ").as_bytes())?;
    }
    if command.get_after_help().or(command.get_after_long_help()).is_some() {
        page.render_extra_section(out)?;
    }
    page.render_version_section(out)
}
