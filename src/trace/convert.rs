//! Conversions between the engine's types and the ones that traces [store](super::stored).

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use smallvec::{Array, SmallVec};

use crate::plan::{EdgeIx, ExecutorIx, NodeIx, StreamIx, TaskIx, WorkerIx};
use crate::topology::{RootId, Text, TupleId, Value, Values};

/// The form that a `Live` value has in a trace.
pub(super) trait Stored<Live>: Serialize + DeserializeOwned {
    fn store(live: &Live) -> Self;
    fn restore(self) -> Live;
}

/// Declares stored types, and converts each from and to the engine's type with the same names.
/// Once the two differ by more than names, declare the type plainly and implement [`Stored`].
macro_rules! stored {
    () => {};
    (struct $name:ident for $live:ty { $($field:ident: $type:ty),* $(,)? } $($rest:tt)*) => {
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        pub(super) struct $name { $($field: $type),* }

        impl Stored<$live> for $name {
            fn store(live: &$live) -> Self {
                Self { $($field: Stored::store(&live.$field)),* }
            }

            fn restore(self) -> $live {
                type Live = $live;
                Live { $($field: self.$field.restore()),* }
            }
        }
        stored!($($rest)*);
    };
    (enum $name:ident for $live:ty { $(
        $variant:ident $({ $($field:ident: $type:ty),* $(,)? })? $(($($item:ident: $of:ty),*))?
    ),* $(,)? } $($rest:tt)*) => {
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize, strum::IntoStaticStr)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub(super) enum $name { $($variant $({ $($field: $type),* })? $(($($of),*))?),* }

        impl Stored<$live> for $name {
            fn store(live: &$live) -> Self {
                type Live = $live;
                match live { $(
                    Live::$variant $({ $($field),* })? $(($($item),*))? => Self::$variant
                        $({ $($field: Stored::store($field)),* })? $(($(Stored::store($item)),*))?
                ),* }
            }

            fn restore(self) -> $live {
                type Live = $live;
                match self { $(
                    Self::$variant $({ $($field),* })? $(($($item),*))? => Live::$variant
                        $({ $($field: $field.restore()),* })? $(($($item.restore()),*))?
                ),* }
            }
        }
        stored!($($rest)*);
    };
}
pub(super) use stored;

/// Implements [`Stored`] by two expressions.
macro_rules! convert {
    (<$($generic:ident $(: $bound:path)?),*> $live:ty as $stored:ty:
        |$it:ident| $store:expr, $restore:expr) => {
        impl<$($generic $(: $bound)?),*> Stored<$live> for $stored {
            fn store($it: &$live) -> Self {
                $store
            }

            fn restore(self) -> $live {
                let $it = self;
                $restore
            }
        }
    };
    ($($same:ty),*) => { $(convert!(<> $same as $same: |it| Clone::clone(it), it);)* };
}
pub(super) use convert;

convert!(bool, u8, i32, i64, u32, u64, usize, f64, String, Duration);
// A position that no plan can have stays one, rather than wrapping round.
macro_rules! convert_positions {
    ($($ix:ident),*) => {$(
        convert!(<> $ix as usize: |it| $ix::index(*it), $ix::new(it.min(u32::MAX as usize)));
    )*};
}
convert_positions!(NodeIx, EdgeIx, StreamIx, ExecutorIx, TaskIx, WorkerIx);
convert!(<> TupleId as u64: |it| it.0, TupleId(it));
convert!(<> RootId as NonZeroU64: |it| it.0, RootId(it));
convert!(<> Text as String: |it| it.as_str().into(), Text::from(&*it));
convert!(<L, S: Stored<L>> Box<L> as Box<S>: |it| S::store(it).into(), S::restore(*it).into());
convert!(<L, S: Stored<L>> Arc<L> as Box<S>: |it| S::store(it).into(), S::restore(*it).into());
convert!(<L, S: Stored<L>> Option<L> as Option<S>: |it| it.as_ref().map(S::store), it.map(S::restore));
convert!(<L, S: Stored<L>, E, F: Stored<E>> Result<L, E> as Result<S, F>:
    |it| it.as_ref().map(S::store).map_err(F::store), it.map(S::restore).map_err(F::restore));
convert!(<L, S: Stored<L>> Vec<L> as Vec<S>: |it| store_all(it), restore_all(it));
convert!(<L, S: Stored<L>> Arc<[L]> as Vec<S>: |it| store_all(it), restore_all(it));
convert!(<S: Stored<Value>> Values as Vec<S>: |it| store_all(it), restore_all(it));
convert!(<A: Array, S: Stored<A::Item>> SmallVec<A> as Vec<S>: |it| store_all(it), restore_all(it));
convert!(<L, S: Stored<L>> Arc<BTreeMap<String, L>> as Vec<(String, S)>:
    |it| it.iter().map(|(key, value)| (key.clone(), S::store(value))).collect(),
    Arc::new(it.into_iter().map(|(key, value)| (key, value.restore())).collect()));

pub(super) fn store_all<L, S: Stored<L>>(items: &[L]) -> Vec<S> {
    items.iter().map(S::store).collect()
}

pub(super) fn restore_all<L, S: Stored<L>, All: FromIterator<L>>(items: Vec<S>) -> All {
    items.into_iter().map(S::restore).collect()
}
