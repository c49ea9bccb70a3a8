//! The timeline, breakpoints and commands of the debugger, without a terminal.
