//! What a compiled class refers to, read from its constant pool (chapter 4.4 of the JVM's specification).

enum Constant<'a> {
    Text(&'a [u8]),
    Class(u16),
    /// A class, and a name with its type.
    Member(u16, u16),
    NameAndType(u16, u16),
    Other,
}

pub(super) struct ClassFile<'a> {
    /// 52 is Java 8.
    pub version: u16,
    pool: Vec<Constant<'a>>,
}

impl<'a> ClassFile<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let number = |at: usize| Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
        let (version, count) = (number(6)?, number(8)?.into());
        let (mut pool, mut at) = (vec![Constant::Other], 10);
        while pool.len() < count {
            let (tag, first) = (*bytes.get(at)?, number(at + 1)?);
            let (constant, size) = match tag {
                1 => {
                    let text = bytes.get(at + 3..)?.get(..first.into())?;
                    (Constant::Text(text), 2 + text.len())
                }
                7 => (Constant::Class(first), 2),
                9..=11 => (Constant::Member(first, number(at + 3)?), 4),
                12 => (Constant::NameAndType(first, number(at + 3)?), 4),
                8 | 16 | 19 | 20 => (Constant::Other, 2),
                15 => (Constant::Other, 3),
                3 | 4 | 17 | 18 => (Constant::Other, 4),
                5 | 6 => (Constant::Other, 8),
                _ => return None,
            };
            pool.push(constant);
            // A long or a double takes two places.
            pool.extend(matches!(tag, 5 | 6).then_some(Constant::Other));
            at += 1 + size;
        }
        Some(Self { version, pool })
    }

    /// Classes as `java/util/List`, and their members as `java/util/List.size()I`.
    pub fn references(&self) -> impl Iterator<Item = String> {
        (0..self.pool.len() as u16).filter_map(|index| match self.constant(index)? {
            Constant::Member(class, member) => {
                let &Constant::NameAndType(name, kind) = self.constant(*member)? else {
                    return None;
                };
                Some(format!("{}.{}{}", self.class(*class)?, self.text(name)?, self.text(kind)?))
            }
            _ => self.class(index).map(str::to_owned),
        })
    }

    /// Whether this is among its names, descriptors and strings.
    pub fn has_text(&self, wanted: &str) -> bool {
        self.pool.iter().any(|it| matches!(it, Constant::Text(text) if *text == wanted.as_bytes()))
    }

    fn constant(&self, index: u16) -> Option<&Constant<'a>> {
        self.pool.get(usize::from(index))
    }

    fn class(&self, index: u16) -> Option<&str> {
        if let Constant::Class(name) = self.constant(index)? { self.text(*name) } else { None }
    }

    fn text(&self, index: u16) -> Option<&str> {
        let Constant::Text(bytes) = self.constant(index)? else { return None };
        str::from_utf8(bytes).ok()
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// The start of a class file that holds a long, and calls one method.
    pub fn calling(version: u8, class: &str, name: &str, kind: &str) -> Vec<u8> {
        let text = |it: &str| [&[1, 0, it.len() as u8], it.as_bytes()].concat();
        let head = vec![0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0, version, 0, 9, 5, 0, 0, 0, 0, 0, 0, 0, 7];
        let references = vec![7, 0, 3, 12, 0, 4, 0, 5, 10, 0, 6, 0, 7];
        [head, text(class), text(name), text(kind), references].concat()
    }

    #[test]
    fn lists_classes_and_members_and_refuses_a_file_cut_short() {
        let bytes = calling(50, "a/B", "size", "()I");
        let class = ClassFile::parse(&bytes).expect("a class");
        assert_eq!(Vec::from_iter(class.references()), ["a/B", "a/B.size()I"]);
        assert!((0..bytes.len()).all(|length| ClassFile::parse(&bytes[..length]).is_none()));
    }
}
