//! Positions in a plan. Each kind has a type of its own, so that none is taken for another.
//!
//! They are defined below `plan`, which exports them, because a tuple carries its address.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Add, Deref, DerefMut, Index, IndexMut, Range, Sub};

/// A position in one of a plan's lists.
pub(crate) trait Ix: Copy + Ord {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Consecutive positions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct IxRange<I> {
    pub start: I,
    pub end: I,
}

impl<I: Ix> IxRange<I> {
    pub fn new(start: I, length: usize) -> Self {
        Self { start, end: I::new(start.index() + length) }
    }

    pub fn indices(&self) -> Range<usize> {
        self.start.index()..self.end.index()
    }

    pub fn is_empty(&self) -> bool {
        self.start >= self.end
    }

    pub fn contains(&self, position: &I) -> bool {
        (self.start..self.end).contains(position)
    }
}

impl<I: Ix> Iterator for IxRange<I> {
    type Item = I;

    fn next(&mut self) -> Option<I> {
        let next = I::new(self.start.index() + 1);
        (self.start < self.end).then(|| std::mem::replace(&mut self.start, next))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices().size_hint()
    }
}

impl<I: Ix> ExactSizeIterator for IxRange<I> {}

/// A list that only positions of the kind `I` can index.
#[derive(Clone, Debug)]
pub(crate) struct IxVec<I, T>(Vec<T>, PhantomData<I>);

impl<I: Ix, T> IxVec<I, T> {
    /// The position that the next item will get.
    pub fn end(&self) -> I {
        I::new(self.len())
    }

    pub fn ixs(&self) -> IxRange<I> {
        IxRange::new(I::new(0), self.len())
    }

    pub fn enumerate(&self) -> impl Iterator<Item = (I, &T)> {
        self.ixs().zip(&self.0)
    }

    pub fn position(&self, is_sought: impl FnMut(&T) -> bool) -> Option<I> {
        self.iter().position(is_sought).map(I::new)
    }

    pub fn get(&self, position: I) -> Option<&T> {
        self.0.get(position.index())
    }
}

impl<I, T> From<Vec<T>> for IxVec<I, T> {
    fn from(items: Vec<T>) -> Self {
        Self(items, PhantomData)
    }
}

impl<I, T> Deref for IxVec<I, T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<I, T> DerefMut for IxVec<I, T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<'a, I, T> IntoIterator for &'a IxVec<I, T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

macro_rules! positions {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(crate) struct $name(u32);

        impl $name {
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Ix for $name {
            fn new(index: usize) -> Self {
                Self::new(index)
            }

            fn index(self) -> usize {
                self.index()
            }
        }

        impl Add<usize> for $name {
            type Output = Self;

            #[inline]
            fn add(self, offset: usize) -> Self {
                Self::new(self.index() + offset)
            }
        }

        impl Sub for $name {
            type Output = usize;

            #[inline]
            fn sub(self, first: Self) -> usize {
                self.index() - first.index()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(out)
            }
        }

        positions!(@index $name, IxVec<$name, T>);
        // Tables beside the plan, with an item for each task or node, are plain lists.
        positions!(@index $name, Vec<T>);
        positions!(@index $name, [T]);
    )*};
    (@index $name:ident, $list:ty) => {
        impl<T> Index<$name> for $list {
            type Output = T;

            #[inline]
            fn index(&self, position: $name) -> &T {
                &<[T] as AsRef<[T]>>::as_ref(self)[position.0 as usize]
            }
        }

        impl<T> Index<IxRange<$name>> for $list {
            type Output = [T];

            fn index(&self, range: IxRange<$name>) -> &[T] {
                &<[T] as AsRef<[T]>>::as_ref(self)[range.indices()]
            }
        }

        impl<T> IndexMut<$name> for $list {
            #[inline]
            fn index_mut(&mut self, position: $name) -> &mut T {
                &mut <[T] as AsMut<[T]>>::as_mut(self)[position.0 as usize]
            }
        }
    };
}

positions! {
    /// A position in `Plan::nodes`, which begins with the components in their own order.
    NodeIx;
    /// A position in `Plan::edges`.
    EdgeIx;
    /// A position in `Plan::streams`.
    StreamIx;
    /// A position in `Plan::executors`.
    ExecutorIx;
    /// A position in `Plan::tasks`. Unlike a task id, Flink's maps and merges have one too.
    TaskIx;
    /// A worker process, from 0.
    WorkerIx;
}
