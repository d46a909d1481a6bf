//! The ops of Dynamatic's optional flows. They are read, checked and printed; building them is refused.

/// Defines an op that has syntax and rules but no hardware.
macro_rules! unbuilt {
    ($(#[$doc:meta])* $handle:ident $name:literal $syntax:expr, $operands:expr => $results:expr $(, $($item:tt)+)?) => {
        $crate::op_handle!($(#[$doc])* pub $handle);

        impl $crate::ir::contract::OpDef for $handle {
            const NAME: &'static str = concat!("handshake.", $name);
            const SYNTAX: &'static [&'static str] = &$syntax;
            const OPERANDS: &'static [Port<'static>] = &$operands;
            const RESULTS: &'static [Port<'static>] = &$results;
            $($($item)+)?
        }
    };
}

mod bundle;
mod checking;
mod sharing;
mod speculation;

register!(bundle::BundleOp, bundle::UnbundleOp, sharing::SharingWrapperOp; checking, speculation);
