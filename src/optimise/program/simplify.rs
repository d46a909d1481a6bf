//! Adding pure nodes: constants are folded, identities applied, and twins shared.

use super::{Id, Kind, Operands, Program, signed, unsigned};
use crate::ir::Scalar;

impl Program {
    /// The simplest node that has this value.
    pub fn add(&mut self, kind: Kind, operands: &[Id], ty: Scalar) -> Id {
        let mut operands: Operands = operands.iter().map(|&id| self.resolve(id)).collect();
        if matches!(
            kind,
            Kind::Add | Kind::Mul | Kind::And | Kind::Or | Kind::Xor | Kind::Equal | Kind::Product
        ) {
            operands.sort_by_key(|&id| (self.value(id).is_some(), id));
        }
        if let Some(value) = self.fold(kind, &operands, ty.width()) {
            return self.add(Kind::Const(unsigned(value, ty.width())), &[], ty);
        } else if let Some(simpler) = self.simplify(kind, &operands, ty.width()) {
            return simpler;
        }
        let key = (kind, operands, ty);
        self.twins.get(&key).copied().unwrap_or_else(|| {
            let id = self.push(kind, &key.1, ty);
            self.twins.insert(key, id);
            id
        })
    }

    pub fn constant(&mut self, value: i128, width: u32) -> Id {
        self.add(Kind::Const(unsigned(value, width)), &[], Scalar::Int(width))
    }

    /// An op on two integers of one width.
    pub fn binary(&mut self, kind: Kind, a: Id, b: Id) -> Id {
        let width = if matches!(kind, Kind::Equal | Kind::Less { .. }) { 1 } else { self.width(a) };
        self.add(kind, &[a, b], Scalar::Int(width))
    }

    pub fn with_constant(&mut self, kind: Kind, a: Id, value: i128) -> Id {
        let b = self.constant(value, self.width(a));
        self.binary(kind, a, b)
    }

    pub fn not(&mut self, a: Id) -> Id {
        self.with_constant(Kind::Xor, a, -1)
    }

    pub fn negate(&mut self, a: Id) -> Id {
        let zero = self.constant(0, self.width(a));
        self.binary(Kind::Sub, zero, a)
    }

    pub fn select(&mut self, condition: Id, if_so: Id, if_not: Id) -> Id {
        self.add(Kind::Select, &[condition, if_so, if_not], self[if_so].ty)
    }

    pub fn slice(&mut self, a: Id, from: i32, width: u32, signed: bool) -> Id {
        let signed = signed && from + width as i32 > self.width(a) as i32;
        self.add(Kind::Slice { from, signed }, &[a], Scalar::Int(width))
    }

    pub fn resize(&mut self, a: Id, width: u32, signed: bool) -> Id {
        self.slice(a, 0, width, signed)
    }

    pub fn shift_up(&mut self, a: Id, by: u32) -> Id {
        self.slice(a, -(by as i32), self.width(a), false)
    }

    /// How many low bits wiring has set to zero.
    pub fn low_zeros(&self, id: Id) -> u32 {
        if let Kind::Slice { from, .. } = self.kind(id) { (-from).max(0) as u32 } else { 0 }
    }

    pub(super) fn resolve(&self, mut id: Id) -> Id {
        while self.kind(id) == Kind::Copy {
            id = self.operand(id, 0);
        }
        id
    }

    fn fold(&self, kind: Kind, operands: &[Id], width: u32) -> Option<i128> {
        let read = |at: usize, is_signed: bool| {
            let id = *operands.get(at)?;
            self.value(id).map(|value| if is_signed { signed(value, self.width(id)) } else { value })
        };
        let both = |is_signed| read(0, is_signed).zip(read(1, is_signed));
        let amount = || read(1, false).map(|by| by.min(width.into()) as u32);
        match kind {
            Kind::Add => both(false).map(|(a, b)| a + b),
            Kind::Sub => both(false).map(|(a, b)| a - b),
            Kind::Mul | Kind::Product => both(true).map(|(a, b)| a.wrapping_mul(b)),
            Kind::And => both(false).map(|(a, b)| a & b),
            Kind::Or => both(false).map(|(a, b)| a | b),
            Kind::Xor => both(false).map(|(a, b)| a ^ b),
            Kind::ShiftUp => Some(read(0, false)? << amount()?),
            Kind::ShiftDown { signed } => Some(read(0, signed)? >> amount()?),
            Kind::Equal => both(false).map(|(a, b)| (a == b).into()),
            Kind::Less { signed } => both(signed).map(|(a, b)| (a < b).into()),
            Kind::Slice { from, .. } if from + width as i32 <= 0 => Some(0),
            Kind::Slice { from, signed } => {
                read(0, signed).map(|a| a << (-from).max(0) >> from.clamp(0, 127))
            }
            Kind::Divide { signed, remainder } => {
                both(signed).and_then(|(a, b)| if remainder { a.checked_rem(b) } else { a.checked_div(b) })
            }
            _ => None,
        }
    }

    fn simplify(&mut self, kind: Kind, operands: &[Id], width: u32) -> Option<Id> {
        match (kind, operands) {
            (Kind::Copy, &[a]) => Some(a),
            (Kind::Slice { from, signed }, &[a]) => self.simplify_slice(a, from, width, signed),
            (Kind::Select, &[condition, a, b]) => self.simplify_select(condition, a, b),
            (Kind::Float(_), _) => None,
            (_, &[a, b]) => match self.signed_value(b) {
                Some(constant) => self.simplify_with_constant(kind, a, constant, width),
                None => self.simplify_pair(kind, a, b, width),
            },
            _ => None,
        }
    }

    fn simplify_slice(&mut self, a: Id, from: i32, width: u32, signed: bool) -> Option<Id> {
        if from == 0 && width == self.width(a) {
            return Some(a);
        }
        let Kind::Slice { from: inner_from, signed: inner_signed } = self.kind(a) else { return None };
        let (source, middle) = (self.operand(a, 0), self.width(a) as i32);
        let spare = inner_from + middle - self.width(source) as i32;
        let keeps_bottom = from >= 0 || inner_from <= 0;
        let filling = match from + width as i32 <= middle {
            true => Some(inner_signed),
            false if spare == 0 => Some(signed),
            false => (spare > 0 && (signed || !inner_signed)).then_some(inner_signed),
        };
        filling.filter(|_| keeps_bottom).map(|signed| self.slice(source, from + inner_from, width, signed))
    }

    fn simplify_select(&mut self, condition: Id, a: Id, b: Id) -> Option<Id> {
        if let Some(value) = self.value(condition) {
            return Some(if value == 1 { a } else { b });
        } else if a == b || self.kind(b) == Kind::Undefined {
            return Some(a);
        } else if self.kind(a) == Kind::Undefined {
            return Some(b);
        } else if let Some(opposite) = self.inverted(condition) {
            return Some(self.select(opposite, b, a));
        }
        let (bit, other, when) = match (self.value(a), self.value(b)) {
            _ if self.width(a) > 1 => return None,
            (Some(bit), _) => (bit, b, true),
            (_, Some(bit)) => (bit, a, false),
            _ => return None,
        };
        let condition = if when == (bit == 1) { condition } else { self.not(condition) };
        Some(self.binary(if bit == 1 { Kind::Or } else { Kind::And }, condition, other))
    }

    fn simplify_with_constant(&mut self, kind: Kind, a: Id, constant: i128, width: u32) -> Option<Id> {
        let inner = (self.kind(a) == kind).then(|| self.value(self.operand(a, 1))).flatten();
        let bits = unsigned(constant, self.width(a));
        let amount = bits.min(width.into()) as u32;
        Some(match (kind, constant, inner) {
            (Kind::Add | Kind::Or | Kind::Xor, 0, _) | (Kind::And, -1, _) => a,
            (Kind::Mul | Kind::And | Kind::Product, 0, _) | (Kind::Or, -1, _) => {
                self.constant(constant, width)
            }
            (Kind::Add, _, Some(first)) => self.with_constant(kind, self.operand(a, 0), first + constant),
            (Kind::Xor, _, Some(first)) => self.with_constant(kind, self.operand(a, 0), first ^ constant),
            (Kind::Sub, ..) => self.with_constant(Kind::Add, a, -constant),
            (Kind::Mul, ..) if bits.count_ones() == 1 => self.shift_up(a, bits.trailing_zeros()),
            (Kind::And, ..) if (bits + 1).count_ones() == 1 => {
                let low = self.resize(a, bits.count_ones(), false);
                self.resize(low, width, false)
            }
            (Kind::ShiftUp, ..) => self.shift_up(a, amount),
            (Kind::ShiftDown { signed }, ..) => self.slice(a, amount as i32, width, signed),
            (Kind::Equal, ..) if self.width(a) == 1 => self.with_constant(Kind::Xor, a, !constant),
            (Kind::Less { signed: true }, 0, _) => self.slice(a, self.width(a) as i32 - 1, 1, false),
            (Kind::Less { signed: false }, 0, _) => self.constant(0, 1),
            _ => return None,
        })
    }

    fn simplify_pair(&mut self, kind: Kind, a: Id, b: Id, width: u32) -> Option<Id> {
        let are_opposite = self.inverted(a) == Some(b) || self.inverted(b) == Some(a);
        let zeros = self.low_zeros(a).min(self.low_zeros(b));
        Some(match kind {
            Kind::And | Kind::Or if a == b => a,
            Kind::Sub | Kind::Xor | Kind::Less { .. } if a == b => self.constant(0, width),
            Kind::Equal if a == b => self.constant(1, 1),
            Kind::Add if a == b => self.shift_up(a, 1),
            Kind::And if are_opposite => self.constant(0, width),
            Kind::Or if are_opposite => self.constant(-1, width),
            Kind::Add | Kind::Sub if zeros > 0 => {
                let [a, b] = [a, b].map(|side| self.slice(side, zeros as i32, width - zeros, false));
                let high = self.binary(kind, a, b);
                self.slice(high, -(zeros as i32), width, false)
            }
            Kind::Less { signed: true } if self.signed_value(a) == Some(-1) => {
                let is_negative = self.with_constant(kind, b, 0);
                self.not(is_negative)
            }
            _ => return None,
        })
    }
}
