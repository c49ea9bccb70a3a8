//! The engine as its users meet it: through the library and through `stormglass run`.

mod library;
mod memory;
mod run_command;
