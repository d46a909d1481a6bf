//! Multiplication by a constant, in shifts and additions.

use foldhash::HashMap;

use crate::optimise::program::{Id, Kind, Program};

/// How many odd numbers are searched for factors. After that, only the plain way is tried.
const MOST_SEARCHED: usize = 400;

/// The last addition on the way to an odd multiple of `x`: `(part << shift) + sign * other`.
#[derive(Clone, Copy)]
struct Last {
    adders: u32,
    /// A smaller odd multiple.
    part: i128,
    shift: u32,
    sign: i128,
    /// Whether `other` is that part again, and not `x`.
    is_factor: bool,
}

/// The cheapest ways found to make each odd multiple.
#[derive(Default)]
pub struct Multiples {
    ways: HashMap<i128, Last>,
}

impl Multiples {
    /// How many adders a factor above zero takes. Each call at least halves it, which bounds the depth.
    pub fn adders(&mut self, factor: i128) -> u32 {
        let odd = factor >> factor.trailing_zeros();
        if odd == 1 {
            return 0;
        } else if let Some(way) = self.ways.get(&odd) {
            return way.adders;
        }
        let sign = 2 - (odd & 3);
        let shift = (odd - sign).trailing_zeros();
        let mut ways = vec![((odd - sign) >> shift, shift, sign, false)];
        for (shift, sign) in (1..odd.ilog2()).flat_map(|shift| [(shift, 1), (shift + 1, -1)]) {
            let divisor = (1 << shift) + sign;
            if odd % divisor == 0 && self.ways.len() < MOST_SEARCHED {
                ways.push((odd / divisor, shift, sign, true));
            }
        }
        let way = |(part, shift, sign, is_factor)| Last {
            adders: self.adders(part) + 1,
            part,
            shift,
            sign,
            is_factor,
        };
        let best = ways.into_iter().map(way).min_by_key(|way| way.adders).expect("the plain way is listed");
        self.ways.insert(odd, best);
        best.adders
    }

    /// `x` times a factor above zero.
    pub fn build(&mut self, program: &mut Program, x: Id, factor: i128) -> Id {
        let (zeros, mut product) = (factor.trailing_zeros(), x);
        if self.adders(factor) > 0 {
            let way = self.ways[&(factor >> zeros)];
            let part = self.build(program, x, way.part);
            let (high, kind) =
                (program.shift_up(part, way.shift), if way.sign > 0 { Kind::Add } else { Kind::Sub });
            product = program.binary(kind, high, if way.is_factor { part } else { x });
        }
        program.shift_up(product, zeros)
    }
}
