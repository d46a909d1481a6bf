//! The optimiser: that its circuits are right, and that they are as quick and as small as the manual says.

mod differential;
mod random;
mod reference;
