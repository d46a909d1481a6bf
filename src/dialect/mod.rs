//! The Handshake dialect: each op once, with its syntax, rules, timing shape, meaning and RTL.

/// Renders a template from `templates/` with these variables: `render!("x.sv", frame, signed: bool = true)`.
macro_rules! render {
    ($path:literal, $frame:tt $(, $name:ident: $ty:ty = $value:expr)* $(,)?) => {{
        // askama finds templates from the file in which its derive is named, so the caller's word must name it.
        // Without this, the crate does not build as a dependency.
        use askama::Template as $frame;
        #[derive($frame)]
        #[template(path = $path)]
        struct View<'a> {
            m: &'a $crate::ir::contract::Frame,
            $($name: $ty),*
        }
        askama::Template::render(&View { m: $frame, $($name: $value),* })
    }};
}

/// Defines `register`, which adds the ops listed and then those of the modules listed.
macro_rules! register {
    ($($op:ty),* $(; $($module:ident),*)?) => {
        pub(super) fn register(registry: &mut $crate::ir::Registry) -> $crate::diagnostic::Result<()> {
            $(registry.register::<$op>()?;)*
            $($($module::register(registry)?;)*)?
            Ok(())
        }
    };
}

pub mod arith;
pub mod buffer;
mod common;
pub mod memory;
mod optional;
mod parts;
mod pipeline;
pub mod steering;
pub mod structure;
pub mod sync;

use crate::ir::Registry;

register!(; structure, steering, buffer, memory, arith, optional, sync);

/// A registry of the built-in ops, to use as it is or to extend.
pub fn registry() -> Registry {
    let mut registry = Registry::default();
    register(&mut registry).expect("the built-in ops have sound syntax and distinct names");
    registry
}

/// `stem_0`, `stem_1`, ...: the ports of a group, for templates.
fn numbered(stem: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{stem}_{number}")).collect()
}
