//! `names.json`: the Verilog identifier of every op and top-level port.

use std::io::{self, Write};

use serde::Serialize;

use super::Rtl;
use crate::parallel;

const VERSION: u32 = 1;

#[derive(Serialize)]
struct OpEntry<'a> {
    instance: &'a str,
    kind: &'a str,
    /// The module that holds the instance, unless that is the top one.
    #[serde(skip_serializing_if = "Option::is_none")]
    module: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
}

impl Rtl<'_> {
    /// Writes `names.json`, with one op on each line.
    pub fn write_names(&self, out: &mut dyn Write) -> io::Result<()> {
        let (module, top) = (self.netlist.module(), self.netlist.top());
        let (interface, func) = (self.names.interface(top), module.func(top));
        let names = func
            .arguments()
            .iter()
            .map(|argument| &argument.name)
            .chain(func.results.iter().map(|result| &result.name));
        let identifiers = interface.arguments.iter().chain(&interface.results);
        let ports: serde_json::Map<_, _> =
            names.zip(identifiers).map(|(name, port)| (name.to_string(), port.as_str().into())).collect();
        write!(
            out,
            "{{\n  \"version\": {VERSION},\n  \"top\": \"{}\",\n  \"ports\": {},\n  \"ops\": {{",
            interface.module,
            serde_json::Value::from(ports)
        )?;
        parallel::write_all(out, &self.ops, |&id, text| {
            let op = module.op(id);
            let entry = OpEntry {
                instance: self.names.instance(id),
                kind: op.kind().short_name(),
                module: (op.func() != top).then(|| self.names.interface(op.func()).module.as_str()),
                source: op.location().origin.as_ref().map(ToString::to_string),
            };
            text.push_str(if id == self.ops[0] { "\n    " } else { ",\n    " });
            text.extend(
                [serde_json::to_string(op.label()), Ok(": ".into()), serde_json::to_string(&entry)]
                    .into_iter()
                    .flatten(),
            );
        })?;
        out.write_all(b"\n  }\n}\n")
    }
}
