//! Reading the data for a call: Dynamatic's folders of `.dat` files, or JSON.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::words::counted;
use super::{Call, Values};
use crate::diagnostic::{Diagnostic, Error, OnPath, Result, Source, quoted};
use crate::ir::{Bits, Func, FuncId, IBig, Module, Scalar, Type};

const INPUTS: (&str, &str) = ("INPUT_VECTORS", "input_");
const OUTPUTS: (&str, &str) = ("C_OUT", "output_");

/// Finds the words of a port, if the data has any.
type Lookup<'a> = &'a dyn Fn(&str, Type) -> Result<Option<Vec<Bits>>>;

/// The call in `folder/INPUT_VECTORS`, with the outputs in `folder/C_OUT`.
pub fn from_folder(module: &Module, func: FuncId, folder: &Path) -> Result<Call> {
    let path =
        |(within, prefix): (&str, &str), name: &str| folder.join(within).join(format!("{prefix}{name}.dat"));
    let read = |path: &Path, ty| path.is_file().then(|| read_dat(path, Some(ty))).transpose();
    folder.read_dir().on("read", folder)?;
    let func = module.func(func);
    // An array that the kernel never touches has vectors and no port. Any other such output would go unchecked.
    for file in folder.join(OUTPUTS.0).read_dir().into_iter().flatten().flatten() {
        let file_name = file.file_name().to_string_lossy().into_owned();
        let Some(name) = file_name.strip_prefix(OUTPUTS.1).and_then(|name| name.strip_suffix(".dat")) else {
            continue;
        };
        if !has_port(func, name)
            && read_dat(&path(INPUTS, name), None).ok() != Some(read_dat(&file.path(), None)?)
        {
            return Err(Error::new(format!(
                "{} is an output, but {} has no port for it",
                file.path().display(),
                quoted(func.name())
            )));
        }
    }
    let missing = |name: &str| format!("there is no {}", path(INPUTS, name).display());
    call(
        module,
        func,
        &|name, ty| read(&path(INPUTS, name), ty),
        &|name, ty| read(&path(OUTPUTS, name), ty),
        missing,
    )
}

/// Every file of such a folder.
pub(crate) fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let listings = [INPUTS.0, OUTPUTS.0].map(|within| folder.join(within).read_dir());
    listings.into_iter().flatten().flatten().flatten().map(|file| file.path())
}

/// The call in a JSON object from argument name to number or nested array, with the outputs in another.
pub fn from_json(
    module: &Module,
    func: FuncId,
    inputs: Option<&Path>,
    expected: Option<&Path>,
) -> Result<Call> {
    let func = module.func(func);
    let is_input = |name: &str| {
        func.arguments().iter().any(|port| port.name == name && module.ty(port.value).width() > 0)
    };
    let none = Values::none(func);
    let is_output = |name: &str| none.outputs(module, func).any(|output| output.0 == name);
    // One file may give both.
    let is_shared = inputs == expected;
    let may_be_input = |name: &str| is_input(name) || is_shared && is_output(name);
    let may_be_output = |name: &str| is_output(name) || is_shared && is_input(name);
    let inputs = inputs.map(|path| read_object(path, func, ("input", &may_be_input))).transpose()?;
    let expected = expected.map(|path| read_object(path, func, ("output", &may_be_output))).transpose()?;
    let lookup = |file: &Option<(&Path, serde_json::Map<String, Value>)>, name: &str, ty: Type| {
        let Some((path, value)) = file.as_ref().and_then(|(path, object)| Some((path, object.get(name)?)))
        else {
            return Ok(None);
        };
        let mut words = Vec::new();
        let read = json_words(value, ty, &mut words).and_then(|()| sized(words, ty));
        read.map(Some).map_err(|cause| Error::new(format!("{}: {} {cause}", path.display(), quoted(name))))
    };
    let missing = |_: &str| match &inputs {
        Some((path, _)) => format!("{} does not give it", path.display()),
        None => "give --vectors DIR or --inputs FILE.json".to_owned(),
    };
    call(
        module,
        func,
        &|name, ty| lookup(&inputs, name, ty),
        &|name, ty| lookup(&expected, name, ty),
        missing,
    )
}

fn call(
    module: &Module,
    func: &Func,
    input: Lookup<'_>,
    output: Lookup<'_>,
    missing: impl Fn(&str) -> String,
) -> Result<Call> {
    let mut call = Call { arguments: Vec::new(), expected: Values::none(func) };
    for (argument, expected) in func.arguments().iter().zip(&mut call.expected.arguments) {
        let (name, ty) = (argument.name.as_str(), module.ty(argument.value));
        let words = if ty.width() == 0 { Some(Vec::new()) } else { input(name, ty)? };
        call.arguments.push(words.ok_or_else(|| {
            Error::new(format!("the argument {} needs a value: {}", quoted(name), missing(name)))
        })?);
        if ty.words().is_some() {
            *expected = output(name, ty)?;
        }
    }
    for (result, expected) in
        func.results.iter().zip(&mut call.expected.results).filter(|(result, _)| result.ty.width() > 0)
    {
        *expected = output(&result.name, result.ty)?;
    }
    Ok(call)
}

fn has_port(func: &Func, name: &str) -> bool {
    func.arguments().iter().any(|argument| argument.name == name)
        || func.results.iter().any(|result| result.name == name)
}

fn sized(words: Vec<Bits>, ty: Type) -> Result<Vec<Bits>, String> {
    let wanted = ty.words().unwrap_or(1) as usize;
    if words.len() == wanted {
        Ok(words)
    } else {
        Err(format!("has {}, but needs {wanted}", counted(words.len() as u64, "value")))
    }
}

/// The words of a file's first transaction.
fn read_dat(path: &Path, ty: Option<Type>) -> Result<Vec<Bits>> {
    let source = Source::read(path)?;
    let (mut words, mut tokens) = (Vec::new(), source.text().split_ascii_whitespace());
    while let Some(token) = tokens.next() {
        if token.eq_ignore_ascii_case("[[/transaction]]") {
            break;
        } else if token.eq_ignore_ascii_case("[[transaction]]") {
            tokens.next();
        } else if !token.starts_with("[[[") {
            let word = dat_word(token, ty).ok_or_else(|| {
                let start = token.as_ptr() as usize - source.text().as_ptr() as usize;
                let fitting = ty.map(|ty| format!(" that fits {} bits", ty.width())).unwrap_or_default();
                Diagnostic::new(format!("expected a hexadecimal value{fitting}, such as 0x1"))
                    .at(&source, start..start + token.len())
            })?;
            words.push(word);
        }
    }
    let Some(ty) = ty else { return Ok(words) };
    sized(words, ty).map_err(|cause| Error::new(format!("{} {cause}", path.display())))
}

/// A negative value may have more digits than its type.
fn dat_word(token: &str, ty: Option<Type>) -> Option<Bits> {
    let digits = token
        .strip_prefix("0x")
        .or_else(|| token.strip_prefix("0X"))
        .filter(|digits| digits.len() <= Scalar::MAX_WIDTH as usize)?;
    let word = Bits::from_hex(digits)?;
    let Some(width) = ty.map(Type::width).filter(|&width| word.significant_bits() > width) else {
        return Some(word);
    };
    Bits::fit(word.signed(4 * digits.len() as u32), width)
}

/// Fails with a name that is not of the kind that the file is for, since its value would go unused.
fn read_object<'p>(
    path: &'p Path,
    func: &Func,
    (kind, is_of_kind): (&str, &dyn Fn(&str) -> bool),
) -> Result<(&'p Path, serde_json::Map<String, Value>)> {
    let object: serde_json::Map<_, _> = serde_json::from_str(Source::read(path)?.text()).on("read", path)?;
    // An array that lost its memref still has its `<name>_start`.
    match object.keys().find(|name| !is_of_kind(name) && !has_port(func, &format!("{name}_start"))) {
        Some(name) => Err(Error::new(format!(
            "{}: {} has no {kind} {}",
            path.display(),
            quoted(func.name()),
            quoted(name)
        ))),
        None => Ok((path, object)),
    }
}

fn json_words(value: &Value, ty: Type, words: &mut Vec<Bits>) -> Result<(), String> {
    let text = match value {
        Value::Array(items) => return items.iter().try_for_each(|item| json_words(item, ty, words)),
        Value::Bool(bit) => u8::from(*bit).to_string(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let word = match (text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")), ty.scalar()) {
        (Some(_), _) => dat_word(&text, Some(ty)),
        (None, Some(Scalar::Float(width @ (32 | 64)))) => Bits::from_decimal(&text, width),
        (None, Some(scalar)) if !scalar.is_float() => {
            // Numerical tools write whole numbers with a point. A longer one may have been rounded on its way here.
            text.strip_suffix(".0")
                .filter(|digits| digits.len() <= f64::DIGITS as usize)
                .unwrap_or(&text)
                .parse::<IBig>()
                .ok()
                .and_then(|value| Bits::fit(value, ty.width()))
        }
        (None, _) => None,
    };
    let advice = if ty.width() > 64 { "; write an integer over 64 bits as a string" } else { "" };
    let word = word.ok_or_else(|| {
        format!("has {value} at position {}, which is no value of {ty}{advice}", words.len())
    })?;
    words.push(word);
    Ok(())
}
