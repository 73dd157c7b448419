//! The `pyamlfix` command.

fn main() -> std::process::ExitCode {
    pyamlfix::run_command_line()
}
