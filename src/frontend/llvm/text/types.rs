//! LLVM's types, and where their parts lie in memory on a 64-bit little-endian target.

use std::rc::Rc;

use super::{Program, Tokens};
use crate::diagnostic::Parsed;
use crate::ir::Scalar;

/// The type of a pointer, until pointers are resolved. It is a byte's address.
pub const POINTER: Scalar = Scalar::Index;
/// No type may be larger, in bytes.
const MAX_SIZE: u64 = 1 << 29;
/// How deep types and constants may nest.
pub const MAX_DEPTH: u32 = 64;

#[derive(Clone)]
pub struct Ty {
    pub shape: Shape,
    /// The distance between two of them in an array.
    pub size: u64,
    pub align: u64,
    /// The type and size of its scalars, if they are all alike.
    pub element: Option<(Scalar, u64)>,
}

#[derive(Clone)]
pub enum Shape {
    Scalar(Scalar),
    /// An array or a vector.
    Array(u64, Rc<Ty>),
    /// Each field with its offset. `void` has none.
    Struct(Rc<[(u64, Ty)]>),
}

/// The bytes that a load or store of this type touches.
pub fn stored_size(scalar: Scalar) -> u64 {
    scalar.width().div_ceil(8).into()
}

pub fn starts_type(token: &str) -> bool {
    let is_int = token.strip_prefix('i').is_some_and(|width| width.parse::<u32>().is_ok());
    is_int || matches!(token, "void" | "ptr" | "float" | "double" | "half" | "bfloat" | "x86_fp80" | "fp128")
}

impl Ty {
    pub fn scalar(scalar: Scalar, max_align: u64) -> Self {
        let align = stored_size(scalar).next_power_of_two().min(max_align);
        let size = stored_size(scalar).next_multiple_of(align);
        Self { shape: Shape::Scalar(scalar), size, align, element: Some((scalar, size)) }
    }

    pub fn array(count: u64, item: Self) -> Self {
        Self {
            size: count.saturating_mul(item.size),
            shape: Shape::Array(count, Rc::new(item.clone())),
            ..item
        }
    }

    fn structure(fields: Vec<Self>, is_packed: bool) -> Self {
        let (mut size, mut align) = (0u64, 1);
        let element = fields.first().and_then(|first| first.element);
        let element = element.filter(|_| fields.iter().all(|field| field.element == element));
        // In a union, another member may use the bits that this one leaves.
        let element = element.map(|(word, size)| {
            (if matches!(word, Scalar::Int(_)) { Scalar::Int(8 * size as u32) } else { word }, size)
        });
        let place = |field: Self| {
            let own = if is_packed { 1 } else { field.align };
            let offset = size.next_multiple_of(own);
            (size, align) = (offset + field.size, align.max(own));
            (offset, field)
        };
        let shape = Shape::Struct(fields.into_iter().map(place).collect());
        Self { shape, size: size.next_multiple_of(align), align, element }
    }

    /// One field or item, with its offset.
    pub fn part(&self, index: u64) -> Option<(u64, &Self)> {
        match &self.shape {
            Shape::Array(count, item) if index < *count => Some((index * item.size, item)),
            Shape::Struct(fields) => fields.get(index as usize).map(|(offset, field)| (*offset, field)),
            _ => None,
        }
    }

    /// Its scalars in order, each with its offset.
    pub fn leaves(&self) -> Vec<(u64, Scalar)> {
        let mut leaves = Vec::new();
        self.add_leaves(0, &mut leaves);
        leaves
    }

    fn add_leaves(&self, base: u64, leaves: &mut Vec<(u64, Scalar)>) {
        if let Shape::Scalar(scalar) = self.shape {
            leaves.push((base, scalar));
        } else if self.size > 0 {
            (0..)
                .map_while(|index| self.part(index))
                .for_each(|(offset, part)| part.add_leaves(base + offset, leaves));
        }
    }
}

impl<'a> Program<'a> {
    /// Reads a type, and the flags and attributes before it.
    pub(in crate::frontend::llvm) fn ty(&self, tokens: &mut Tokens<'a>) -> Parsed<Ty> {
        tokens.skip_words(starts_type);
        self.nested_type(tokens, 0)
    }

    fn nested_type(&self, tokens: &mut Tokens<'a>, depth: u32) -> Parsed<Ty> {
        // What a pointer points to is never needed, and may be the type that is being read.
        let mut ahead = *tokens;
        if skip_pointer_type(&mut ahead) {
            *tokens = ahead;
            return Ok(Ty::scalar(POINTER, 8));
        } else if depth > MAX_DEPTH {
            return tokens.refuse(format!("types nest deeper than the limit of {MAX_DEPTH}"));
        }
        let (start, scalar) = (*tokens, |scalar| Ty::scalar(scalar, self.max_align));
        let ty = match tokens.token() {
            "void" => Ty::structure(Vec::new(), false),
            "ptr" => scalar(POINTER),
            "float" => scalar(Scalar::Float(32)),
            "double" => scalar(Scalar::Float(64)),
            "half" | "bfloat" | "x86_fp80" | "fp128" => {
                return start.refuse("this floating-point type is not supported; use `float` or `double`");
            }
            "{" => Ty::structure(self.fields(tokens, depth)?, false),
            "<" if tokens.eat("{") => {
                (Ty::structure(self.fields(tokens, depth)?, true), tokens.expect(">")?).0
            }
            open @ ("[" | "<") => {
                let count = tokens.count()?;
                tokens.expect("x")?;
                let array = Ty::array(count, self.nested_type(tokens, depth + 1)?);
                tokens.expect(if open == "[" { "]" } else { ">" })?;
                let align = array.size.clamp(1, MAX_SIZE).next_power_of_two();
                match array.element {
                    _ if open == "[" => array,
                    Some((word, size)) if u64::from(word.width()) == 8 * size => {
                        Ty { align, size: array.size.max(align), ..array }
                    }
                    _ => return start.refuse("a vector whose elements are not whole bytes is not supported"),
                }
            }
            name if self.types.contains_key(name) => {
                let (mut text, known) = (self.types[name].0, &self.types[name].1);
                match known.get() {
                    Some(ty) => ty.clone(),
                    None => {
                        self.nested_type(&mut text, depth + 1).map(|ty| known.get_or_init(|| ty).clone())?
                    }
                }
            }
            word => match word.strip_prefix('i').and_then(|width| width.parse().ok()) {
                Some(width @ 1..=Scalar::MAX_WIDTH) => scalar(Scalar::Int(width)),
                Some(_) => {
                    return start.refuse(format!("an integer has from 1 to {} bits", Scalar::MAX_WIDTH));
                }
                None => return start.expected("a type"),
            },
        };
        if ty.size > MAX_SIZE {
            start.refuse(format!("this is over the limit of {MAX_SIZE} bytes"))
        } else {
            Ok(ty)
        }
    }

    fn fields(&self, tokens: &mut Tokens<'a>, depth: u32) -> Parsed<Vec<Ty>> {
        let mut fields = Vec::new();
        while !tokens.eat("}") {
            fields.push(self.nested_type(tokens, depth + 1)?);
            tokens.eat(",");
        }
        Ok(fields)
    }
}

/// Moves past a type, and says whether it is a typed pointer such as `[4 x i32]*` or `i32 (i8)*`.
pub fn skip_pointer_type(tokens: &mut Tokens<'_>) -> bool {
    let mut depth = 0u32;
    loop {
        match tokens.token() {
            "[" | "{" | "<" => depth += 1,
            "]" | "}" | ">" => depth = depth.saturating_sub(1),
            "" => return false,
            _ => {}
        }
        if depth == 0 {
            break;
        }
    }
    let mut is_pointer = false;
    loop {
        let mut ahead = *tokens;
        ahead.skip_group();
        if !ahead.eat("*") {
            return is_pointer;
        }
        (*tokens, is_pointer) = (ahead, true);
    }
}
