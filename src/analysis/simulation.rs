//! Running a topology to its end.
