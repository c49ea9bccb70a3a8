//! Ready-made spouts and bolts: data, built-ins, scripts, multilang and Java.

pub(crate) mod jvm;
