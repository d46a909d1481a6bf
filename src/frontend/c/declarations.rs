//! The types of a function's parameters, from the declarations that clang prints.

use foldhash::HashMap;

use crate::frontend::llvm::Declared;
use crate::ir::Scalar;

/// How many typedefs may lie behind a type.
const MAX_DEPTH: u32 = 64;
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "const", "volatile", "restrict", "__restrict", "register", "static", "extern", "inline", "typedef", "_Noreturn",
    "_Nonnull", "_Nullable",
];

/// The result and then the parameters of a function's definition.
pub(super) fn of(printed: &str, function: &str) -> Option<Vec<Declared>> {
    let mut typedefs = Typedefs(HashMap::default());
    let mut opened = "";
    for line in printed.lines().filter(|line| !line.starts_with([' ', '#'])) {
        // The body of a structure or an enumeration is indented, so its first and last lines make the declaration.
        let first = if line.starts_with('}') { opened } else { "" };
        opened = line;
        if !line.starts_with("typedef") && !first.starts_with("typedef") && !line.contains(function) {
            continue;
        }
        let words = tokens(first).chain(tokens(line)).collect::<Vec<_>>();
        let (words, attributes) = without_attributes(&words);
        // These attributes change a type's size.
        if attributes.iter().any(|word| word.contains("vector_") || word.trim_matches('_') == "mode") {
            continue;
        }
        let name = words.windows(2).position(|pair| pair == [function, "("]);
        if words.first() == Some(&"typedef") {
            typedefs.add(&words);
        } else if let Some(name) = name.filter(|_| !line.ends_with(';')) {
            let mut depth = 0;
            let mut nest = |word: &str| (depth += nesting(word), depth).1;
            let inside: Vec<_> = words[name + 1..]
                .iter()
                .map(|word| (*word, nest(word)))
                .skip(1)
                .take_while(|word| word.1 > 0)
                .collect();
            let params =
                inside.split(|word| *word == (",", 1)).map(|param| param.iter().map(|word| word.0).collect());
            let params =
                params.filter(|param: &Vec<_>| !matches!(param[..], [] | ["void"] | [".", ".", "."]));
            return Some(
                [words[..=name].to_vec()]
                    .into_iter()
                    .chain(params)
                    .map(|words| typedefs.declared(&words, 0))
                    .collect(),
            );
        }
    }
    None
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

fn tokens(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let length = line.find(|c| !is_word(c)).unwrap_or(line.len()).max(line.chars().next()?.len_utf8());
        let token;
        (token, line) = line.split_at(length);
        Some(token)
    })
}

fn nesting(word: &str) -> i32 {
    i32::from(word == "(") - i32::from(word == ")")
}

/// The words outside attributes, and those inside.
fn without_attributes<'a>(words: &[&'a str]) -> (Vec<&'a str>, Vec<&'a str>) {
    let (mut depth, mut in_attribute) = (0, false);
    let keeps = |word: &&str| {
        let is_dropped = in_attribute || *word == "__attribute__";
        depth += if is_dropped { nesting(word) } else { 0 };
        in_attribute = depth > 0 || *word == "__attribute__";
        !is_dropped
    };
    words.iter().copied().partition(keeps)
}

/// A declaration's specifiers, its name, and the rest of its declarator.
fn split<'a>(words: &[&'a str]) -> (Vec<&'a str>, &'a str, Vec<&'a str>) {
    let mut rest = words
        .iter()
        .copied()
        .filter(|word| !QUALIFIERS.contains(word) && !matches!(*word, "{" | "}" | ";"))
        .peekable();
    let mut specifiers = Vec::new();
    while let Some(word) = rest.next_if(|word| word.starts_with(is_word)) {
        specifiers.push(word);
        if matches!(word, "_BitInt" | "_ExtInt") {
            specifiers.extend(rest.by_ref().take(3));
        }
    }
    let mut rest: Vec<_> = rest.collect();
    let later = rest.iter().take_while(|word| **word != "[").position(|word| word.starts_with(is_word));
    let is_named = specifiers.len() > 1
        && !matches!(specifiers[specifiers.len() - 1], "int" | "char" | "short" | "long" | ")");
    let name = match later {
        Some(at) if matches!(rest[..at].last(), Some(&"*")) => rest.remove(at),
        _ if is_named && rest.first() != Some(&"*") => specifiers.pop().unwrap_or_default(),
        _ => "",
    };
    (specifiers, name, rest)
}

struct Typedefs<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> Typedefs<'a> {
    /// One `typedef` may declare several names, which share only its specifiers.
    fn add(&mut self, words: &[&'a str]) {
        let mut depth = 0;
        let mut declarators = words.split(|word| (depth += nesting(word), depth == 0 && *word == ",").1);
        let first = declarators.next().unwrap_or_default();
        let specifiers = split(first).0;
        for words in [first.to_vec()].into_iter().chain(declarators.map(|rest| [&specifiers, rest].concat()))
        {
            self.0.insert(split(&words).1, words);
        }
    }

    fn declared(&self, words: &[&str], depth: u32) -> Declared {
        let (specifiers, name, rest) = split(words);
        let mut declared = match self.0.get(specifiers.first().copied().unwrap_or_default()) {
            Some(words) if depth < MAX_DEPTH => self.declared(words, depth + 1),
            _ => Declared {
                name: name.into(),
                word: word(&specifiers),
                is_enum: specifiers.contains(&"enum"),
                is_array: false,
                words: Some(1),
            },
        };
        declared.name = name.into();
        let (before, bounds) = rest.split_at(rest.iter().position(|word| *word == "[").unwrap_or(rest.len()));
        for bound in bounds.split_inclusive(|word| *word == "]") {
            let extent = if let ["[", extent, "]"] = bound { extent.parse::<u64>().ok() } else { None };
            declared.words = declared.words.zip(extent).map(|(words, extent)| words.saturating_mul(extent));
        }
        match before {
            [] => {}
            ["*"] if bounds.is_empty() => declared.words = None,
            ["(", "*", ")"] => declared.words = None,
            _ => declared.word = None,
        }
        declared.is_array |= !rest.is_empty();
        declared
    }
}

/// The type and size of an arithmetic type, on a target where `long` has 64 bits.
fn word(specifiers: &[&str]) -> Option<(Scalar, u64)> {
    let has = |word| specifiers.contains(&word);
    if let [.., "_BitInt" | "_ExtInt", "(", width, ")"] = specifiers {
        let width: u32 = width.parse().ok().filter(|&width| width <= Scalar::MAX_WIDTH)?;
        let bytes = u64::from(width.div_ceil(8));
        return Some((
            Scalar::Int(width),
            if bytes > 8 { bytes.next_multiple_of(8) } else { bytes.next_power_of_two() },
        ));
    }
    let scalar = match () {
        () if has("struct") || has("union") || has("_Complex") || has("long") && has("double") => {
            return None;
        }
        () if has("float") => Scalar::Float(32),
        () if has("double") => Scalar::Float(64),
        () if has("char") || has("_Bool") || has("bool") => Scalar::Int(8),
        () if has("short") => Scalar::Int(16),
        () if has("long") => Scalar::Int(64),
        () if has("__int128") || has("__int128_t") || has("__uint128_t") => Scalar::Int(128),
        () if has("int") || has("enum") => Scalar::Int(32),
        () => return None,
    };
    Some((scalar, u64::from(scalar.width() / 8)))
}
