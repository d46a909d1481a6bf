//! C, LLVM IR and `cf` input, from the command line and against native code.

mod fuzz;
