//! Prints the worst path of each timing report named, by instance: `cargo run --example worst_path REPORT...`

use handloom::diagnostic::Result;
use handloom::timing::report::Report;

fn main() -> Result<()> {
    for file in std::env::args().skip(1) {
        let report = Report::read(file.as_ref())?;
        let cells = report.paths[0].hops.iter().map(|hop| &report.cells[hop.cell]);
        let mut instances: Vec<_> = cells.filter_map(|cell| cell.split(['.', '/']).next()).collect();
        instances.dedup();
        let path = match report.flattened_at() {
            Some(cell) => format!("flattened, as {cell} shows"),
            None => instances.join(" > "),
        };
        println!("{file}: {:.3} ns: {path}", report.period());
    }
    Ok(())
}
