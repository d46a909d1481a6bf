//! Typed op handles, which cannot hold data.

use super::OpId;

/// A typed view of an op. Declare one with [`op_handle!`](crate::op_handle).
pub trait OpHandle: Copy + 'static {
    /// Wraps an id without checking the op's kind; `Op::cast` checks it.
    fn from_id(id: OpId) -> Self;

    /// The op that this views.
    fn id(self) -> OpId;
}

/// Fails to compile if `T` is more than an op id. Registering or casting to a handle calls it.
pub const fn assert_holds_no_data<T: OpHandle>() {
    const {
        assert!(
            size_of::<T>() == size_of::<OpId>(),
            "an op handle is only a view of an op id: keep the op's state in its attributes"
        );
    }
}

/// Declares the handle of an op: `op_handle!(/** Multiply-accumulate. */ pub MacOp);`
#[macro_export]
macro_rules! op_handle {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $visibility struct $name($crate::ir::OpId);

        impl $crate::ir::OpHandle for $name {
            fn from_id(id: $crate::ir::OpId) -> Self {
                Self(id)
            }

            fn id(self) -> $crate::ir::OpId {
                self.0
            }
        }
    };
}
