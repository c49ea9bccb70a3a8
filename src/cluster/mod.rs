//! Hands a topology to a real Flink or Storm.
//!
//! Components that are not Java travel as a [`ShippedTopology`](shipment::ShippedTopology) beside
//! this binary, which serves them to the cluster over Storm's multilang protocol.

mod adapter;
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
pub(crate) mod typed_json;

pub(crate) use adapter::Adapter;
pub(crate) use error::ClusterError;
pub(crate) use flink_job::{FLINK_VERSION, FlinkJob, Placement};
pub(crate) use flux::export_flux;
pub(crate) use job_json::is_replaced_by_checkpoints;
pub(crate) use platform::Binary;
pub(crate) use resources::{Content, Files, jar_of_folder, under};
pub(crate) use rest::{Address, RemoteCluster};
pub(crate) use serve::serve;
pub(crate) use submit::{Client, Counters, JobEvent, OPENED_PACKAGES, ReceivedTuple};
