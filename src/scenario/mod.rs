//! Reads scenarios and Flux files, with positioned errors.
