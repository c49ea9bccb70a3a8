//! Hands a topology to a real Flink or Storm.
