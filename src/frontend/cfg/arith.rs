//! The dialect's arithmetic ops, as instructions. Their rules and meaning stay in the dialect.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

use crate::diagnostic::Diagnostic;
use crate::dialect::arith::*;
use crate::ir::contract::Rule;
use crate::ir::{Attr, Bits, FuncId, Location, Module, NewOp, Op, OpId, Registry, Scalar, Type};

macro_rules! arith {
    ($($variant:ident $op:ident),*) => {
        /// An op of [`dialect::arith`](crate::dialect::arith).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Arith {
            /// [`CmpIOp`].
            CmpI(IntPredicate),
            /// [`CmpFOp`], with the code of its predicate.
            CmpF(u8),
            $(#[doc = concat!("[`", stringify!($op), "`].")] $variant),*
        }

        impl Arith {
            const PLAIN: &[Self] = &[$(Self::$variant),*];

            /// The op's full name, as in `handshake.addi`.
            pub fn name(self) -> &'static str {
                match self {
                    Self::CmpI(_) => <CmpIOp as Arithmetic>::NAME,
                    Self::CmpF(_) => <CmpFOp as Arithmetic>::NAME,
                    $(Self::$variant => <$op as Arithmetic>::NAME),*
                }
            }

            fn function(self, op: Op<'_>) -> Rule<Function> {
                match self {
                    Self::CmpI(_) => CmpIOp::function(op),
                    Self::CmpF(_) => CmpFOp::function(op),
                    $(Self::$variant => $op::function(op)),*
                }
            }
        }
    };
}

arith!(
    AddI AddIOp, SubI SubIOp, MulI MulIOp, DivSi DivSiOp, DivUi DivUiOp, RemSi RemSiOp, RemUi RemUiOp,
    AndI AndIOp, OrI OrIOp, XorI XorIOp, NotI NotIOp, ShlI ShlIOp, ShrSi ShrSiOp, ShrUi ShrUiOp,
    MaxSi MaxSiOp, MaxUi MaxUiOp, MinSi MinSiOp, MinUi MinUiOp, AbsI AbsIOp,
    ExtSi ExtSiOp, ExtUi ExtUiOp, TruncI TruncIOp,
    AddF AddFOp, SubF SubFOp, MulF MulFOp, DivF DivFOp, MaximumF MaximumFOp, MinimumF MinimumFOp,
    NegF NegFOp, SqrtF SqrtFOp, AbsF AbsFOp, ExtF ExtFOp, TruncF TruncFOp,
    SiToFp SiToFpOp, UiToFp UiToFpOp, FpToSi FpToSiOp, FpToUi FpToUiOp, Bitcast BitcastOp
);

impl Arith {
    /// The op with this mnemonic, comparisons apart.
    pub fn named(mnemonic: &str) -> Option<Self> {
        Self::PLAIN.iter().copied().find(|op| op.mnemonic() == mnemonic)
    }

    /// What an op of a Handshake function computes, if it is one of these.
    pub fn of(op: Op<'_>) -> Option<Self> {
        match op.kind().name {
            <CmpIOp as Arithmetic>::NAME => Some(Self::CmpI(IntPredicate::of(op))),
            <CmpFOp as Arithmetic>::NAME => op.count(PREDICATE).map(|code| Self::CmpF(code as u8)),
            name => Self::PLAIN.iter().copied().find(|plain| plain.name() == name),
        }
    }

    /// The comparison of integers or of floats whose predicate is `word`.
    pub fn comparison(of_floats: bool, word: &str) -> Option<Self> {
        let words = if of_floats { CmpFOp::PREDICATES } else { CmpIOp::PREDICATES };
        let code = words.iter().position(|known| *known == word)?;
        Some(if of_floats { Self::CmpF(code as u8) } else { Self::CmpI(IntPredicate::ALL[code]) })
    }

    /// The name without its dialect, as in `addi`.
    pub fn mnemonic(self) -> &'static str {
        self.name().trim_start_matches("handshake.")
    }

    /// Whether it takes two operands.
    pub fn is_binary(self) -> bool {
        use Arith::*;
        let is_cast = matches!(self, ExtSi | ExtUi | TruncI | ExtF | TruncF | Bitcast);
        !is_cast && !matches!(self, NotI | AbsI | NegF | SqrtF | AbsF | SiToFp | UiToFp | FpToSi | FpToUi)
    }

    /// The code of a comparison's predicate.
    pub fn predicate(self) -> Option<u64> {
        match self {
            Self::CmpI(predicate) => Some(predicate as u64),
            Self::CmpF(code) => Some(code.into()),
            _ => None,
        }
    }

    /// Adds it to a Handshake function.
    pub fn add(self, module: &mut Module, func: FuncId, op: NewOp<'_>) -> Result<OpId, Diagnostic> {
        let kind = module.registry().require(self.name())?;
        let op = self.predicate().into_iter().fold(op, |op, code| op.attr(PREDICATE, Attr::int(code)));
        module.add_kind(kind, func, op)
    }
}

/// Computes what the hardware would, by asking the dialect about a sample of each op.
pub struct Evaluator {
    samples: Module,
    func: FuncId,
    functions: HashMap<(Arith, Scalar, Scalar), Option<Function>>,
}

impl Default for Evaluator {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Arc<Registry>> = LazyLock::new(|| Arc::new(crate::dialect::registry()));
        let mut samples = Module::new(BUILT_IN.clone());
        let func = samples.add_func("samples", Location::default()).expect("the module is empty");
        Self { samples, func, functions: HashMap::default() }
    }
}

impl Evaluator {
    /// The result, of type `to`, for operands of type `from`; none if the op cannot be built at these types.
    /// An op of one operand gets it twice.
    pub fn evaluate(&mut self, op: Arith, from: Scalar, to: Scalar, a: &Bits, b: &Bits) -> Option<Bits> {
        let function = self.functions.entry((op, from, to)).or_insert_with(|| {
            let operand = self.samples.add_argument(self.func, "x", Type::channel(from)).value;
            let operands = std::iter::repeat_n(operand, 1 + usize::from(op.is_binary()));
            let sample =
                op.add(&mut self.samples, self.func, NewOp::new(operands, [Type::channel(to)])).ok()?;
            op.function(self.samples.op(sample)).ok()
        });
        function.as_ref().map(|function| function(a, b))
    }
}
