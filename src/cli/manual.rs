//! The manual page and shell completions, both made from the command line's definition.

use std::io;

use clap::CommandFactory;
use clap_mangen::Man;

use super::args::Cli;

pub fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "pystats", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// One page, with a section for each command.
pub fn man_page() -> io::Result<String> {
    let mut roff = Vec::new();
    let mut command = Cli::command().disable_help_subcommand(true).subcommand_help_heading("Commands");
    // Taken before building, which would repeat the shared options under each.
    let commands: Vec<clap::Command> = command.get_subcommands().cloned().collect();
    command.build();
    let page = Man::new(command);
    page.render_title(&mut roff)?;
    page.render_name_section(&mut roff)?;
    let mut text = String::from_utf8_lossy(&roff).into_owned() + &body(&page)?;
    for command in commands {
        let name = format!("pystats {}", command.get_name());
        let parts = body(&Man::new(command.bin_name(&name).disable_help_flag(true)))?.replace(".SH ", ".SS ");
        text += &format!(".SH \"{}\"\n{parts}", name.to_uppercase());
    }
    Ok(text)
}

/// The sections that the page and each of its commands have.
fn body(page: &Man) -> io::Result<String> {
    let mut roff = Vec::new();
    page.render_synopsis_section(&mut roff)?;
    page.render_description_section(&mut roff)?;
    page.render_options_section(&mut roff)?;
    page.render_extra_section(&mut roff)?;
    Ok(String::from_utf8_lossy(&roff).replace(".SH EXTRA", ".SH USAGE"))
}
