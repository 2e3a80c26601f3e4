//! The `gridloom` command.

fn main() -> std::process::ExitCode {
    gridloom::cli::main(std::env::args_os()).into()
}
