//! Factories for components whose tasks all begin as copies of one value.

use std::sync::Arc;

use crate::topology::{Bolt, Factory, Spout};

pub(super) fn spout_factory(first: impl Spout + Clone + Sync + 'static) -> Factory {
    Factory::Spout(Arc::new(move || Box::new(first.clone())))
}

pub(super) fn bolt_factory(first: impl Bolt + Clone + Sync + 'static) -> Factory {
    Factory::Bolt(Arc::new(move || Box::new(first.clone())))
}
