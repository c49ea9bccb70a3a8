//! Hosts Java spouts, bolts and groupings in a JVM.
