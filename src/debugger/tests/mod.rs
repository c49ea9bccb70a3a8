//! Tests of whole debugging sessions.
