//! Descriptions of what a key takes. The loader checks keys by them, and the schema prints them.

/// What may stand under a key.
pub(super) enum Shape {
    Any,
    Text,
    Flag,
    Number,
    /// A whole number of at least this.
    Whole(u64),
    Duration,
    Choice(fn() -> Vec<&'static str>),
    /// A list, or one item without brackets.
    List(&'static Shape),
    /// A map whose keys the user chooses.
    Map(&'static Shape),
    Table(&'static Table),
    Either(&'static [Shape]),
    /// One such value, or `{min, max}`.
    Range(&'static Shape),
    /// Storm's settings.
    Settings,
}

/// A key's name, what it takes, and what it means.
pub(super) struct Key(pub &'static str, pub Shape, pub &'static str);

/// A map with fixed keys.
pub(super) struct Table {
    /// How messages speak of it.
    pub noun: &'static str,
    /// In groups, which tables can share.
    pub keys: &'static [&'static [Key]],
    /// Words that people try, each with the key that they want.
    pub synonyms: &'static [(&'static str, &'static str)],
}

impl Table {
    pub const fn new(noun: &'static str, keys: &'static [&'static [Key]]) -> Self {
        Self { noun, keys, synonyms: &[] }
    }

    pub fn all_keys(&self) -> impl Iterator<Item = &'static Key> + use<> {
        self.keys.iter().copied().flatten()
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.all_keys().map(|key| key.0)
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|known| known == name)
    }

    pub fn synonym(&self, word: &str) -> Option<&'static str> {
        let known = self.synonyms.iter().find(|(synonym, _)| synonym.eq_ignore_ascii_case(word));
        known.map(|&(_, name)| name).filter(|name| self.has(name))
    }
}
