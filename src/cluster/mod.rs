//! Hands a topology to a real Flink or Storm.
//!
//! Components that are not Java travel as a [`ShippedTopology`](shipment::ShippedTopology) beside
//! this binary, which serves them to the cluster over Storm's multilang protocol.

mod error;
mod flink_job;
mod flux;
mod job_json;
mod platform;
mod resources;
mod rest;
mod serve;
mod shipment;
mod submit;
mod typed_json;

pub(crate) use error::ClusterError;
pub(crate) use flink_job::{FlinkJob, Placement};
pub(crate) use flux::export_flux;
pub(crate) use platform::Binary;
pub(crate) use rest::{Address, RemoteCluster};
pub(crate) use serve::serve;
pub(crate) use submit::{Client, Counters, JobEvent, ReceivedTuple};
