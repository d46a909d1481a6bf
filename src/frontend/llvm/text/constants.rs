//! Literals, and the first contents of globals.

use super::tokens::unescape;
use super::types::{MAX_DEPTH, POINTER, Shape, stored_size};
use super::{Program, Tokens, Ty};
use crate::diagnostic::Parsed;
use crate::ir::{Bits, IBig, Scalar};

/// Whether a token stands for all zeros. Any value will do for one that is undefined.
pub fn is_zeros(token: &str) -> bool {
    matches!(token, "zeroinitializer" | "undef" | "poison" | "null" | "false")
}

/// The bits of a number.
pub fn literal(token: &str, ty: Scalar) -> Option<Bits> {
    let narrow = |double: f64| if ty.width() == 32 { float_bits(double).into() } else { double.to_bits() };
    match ty {
        _ if is_zeros(token) => Some(Bits::ZERO),
        POINTER => None,
        Scalar::Float(width) => match (token.strip_prefix("0x"), token.strip_prefix("f0x")) {
            // Until LLVM 23, even a float is written as the bits of a double.
            (Some(double), _) => Some(narrow(f64::from_bits(u64::from_str_radix(double, 16).ok()?)).into()),
            (_, Some(own)) => Bits::from_hex(own).filter(|bits| bits.significant_bits() <= width),
            _ if token.contains("nan") => nan(token, width),
            _ => Bits::from_decimal(token, width),
        },
        _ if token == "true" => Some(true.into()),
        _ => Bits::fit(token.get(..token.len().min(2000))?.parse::<IBig>().ok()?, ty.width()),
    }
}

/// `+qnan`, `-nan(0x7)` or `+snan(0x1)`, as LLVM 23 writes them.
fn nan(token: &str, width: u32) -> Option<Bits> {
    let (kind, payload) =
        token.strip_suffix(')').map_or(Some((token, "0")), |open| open.split_once("(0x"))?;
    let (quiet, sign) = (1u64 << if width == 32 { 22 } else { 51 }, 1 << (width - 1));
    let payload = u64::from_str_radix(payload, 16).ok().filter(|&payload| payload < quiet)?;
    let flags = if kind.ends_with("snan") { 0 } else { quiet } | if kind.starts_with('-') { sign } else { 0 };
    Some(((sign - 2 * quiet) | flags | payload).into())
}

/// A cast would make a signalling NaN quiet.
fn float_bits(double: f64) -> u32 {
    let (sign, payload) = ((double.to_bits() >> 63) as u32, (double.to_bits() >> 29) as u32 & 0x7f_ffff);
    if double.is_nan() { sign << 31 | f32::INFINITY.to_bits() | payload } else { (double as f32).to_bits() }
}

/// The word that these little-endian bytes hold.
pub fn word_of(bytes: &[u8], ty: Scalar) -> Bits {
    Bits::wrap(dashu_int::UBig::from_le_bytes(bytes).into(), ty.width())
}

/// Moves past what opens an aggregate constant, and returns the tokens that close it.
pub fn open_aggregate(tokens: &mut Tokens<'_>) -> Parsed<&'static [&'static str]> {
    match *tokens {
        _ if tokens.eat("[") => Ok(&["]"]),
        _ if tokens.eat("{") => Ok(&["}"]),
        _ if tokens.eat("<") => Ok(if tokens.eat("{") { &["}", ">"] } else { &[">"] }),
        other => other.expected("a constant"),
    }
}

impl<'a> Program<'a> {
    /// Reads a constant into `bytes`, which are zeros and as many as its type has.
    pub(in crate::frontend::llvm) fn contents(
        &self,
        tokens: &mut Tokens<'a>,
        ty: &Ty,
        bytes: &mut [u8],
        depth: u32,
    ) -> Parsed<()> {
        if is_zeros(tokens.peek()) {
            tokens.token();
        } else if let Shape::Scalar(scalar) = ty.shape {
            let Some(bits) = literal(tokens.peek(), scalar) else {
                return tokens
                    .refuse("a global that holds an address is not supported; hold an index in its place");
            };
            let word = bits.unsigned().into_parts().1.to_le_bytes();
            bytes.iter_mut().zip(word).take(stored_size(scalar) as usize).for_each(|(to, byte)| *to = byte);
            tokens.token();
        } else if tokens.eat("c") {
            bytes.iter_mut().zip(unescape(tokens.token())).for_each(|(to, byte)| *to = byte);
        } else if depth < MAX_DEPTH {
            let close = open_aggregate(tokens)?;
            for (offset, part) in (0..).map_while(|index| ty.part(index)) {
                self.ty(tokens)?;
                self.contents(tokens, part, &mut bytes[offset as usize..][..part.size as usize], depth + 1)?;
                tokens.eat(",");
            }
            close.iter().try_for_each(|close| tokens.expect(close))?;
        }
        Ok(())
    }
}
