//! The `pystats` command.

fn main() -> std::process::ExitCode {
    pystats::unstable::main()
}
