//! `names.json`: the Verilog identifier of every op and top-level port.

use std::io::{self, Write};

use serde_json::Value;

use super::Rtl;
use crate::parallel;

const VERSION: u32 = 1;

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
        let mut ports = serde_json::Map::new();
        for (name, port) in names.zip(identifiers) {
            // Of two ports with one name, the second is listed under its identifier.
            let key = if ports.contains_key(name.as_str()) { port } else { name.as_str() };
            ports.insert(key.into(), port.as_str().into());
        }
        write!(
            out,
            "{{\n  \"version\": {VERSION},\n  \"top\": \"{}\",\n  \"ports\": {},\n  \"ops\": {{",
            interface.module,
            Value::from(ports)
        )?;
        parallel::write_all(out, &self.ops, |&id, text| {
            let op = module.op(id);
            let (instance, separator) =
                (self.names.instance(id), if id == self.ops[0] { "\n    " } else { ",\n    " });
            // An identifier needs no escapes.
            match instance == op.label() {
                true => text.extend([separator, "\"", instance, "\""]),
                false => text.extend([separator, &Value::from(op.label()).to_string()]),
            }
            text.extend([": {\"instance\": \"", instance, "\", \"kind\": \"", op.kind().short_name(), "\""]);
            if op.func() != top {
                text.extend([", \"module\": \"", &self.names.interface(op.func()).module, "\""]);
            }
            if let Some(origin) = &op.location().origin {
                text.extend([", \"source\": ", &Value::from(origin.to_string()).to_string()]);
            }
            text.push('}');
        })?;
        out.write_all(b"\n  }\n}\n")
    }
}
