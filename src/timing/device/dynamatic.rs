//! Dynamatic's `components.json` as a device.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::format::{Entry, Figure, File, Stages, VERSION};
use crate::diagnostic::{Error, Result, Source, quoted};
use crate::timing::End::{Data, Ready, Register, Valid};
use crate::timing::delays::checked;
use crate::timing::{Leg, json};

/// The ops that it leaves out because they cost nothing there.
const FREE: &str = "register fifo skid bypass_fifo init br constant source sink extsi extui trunci bitcast lazy_fork \
                    join blocker mem_controller lsq ram noti negf absf extf truncf bundle unbundle";

#[derive(Deserialize)]
struct Component {
    /// By path, width and internal delay.
    latency: BTreeMap<String, BTreeMap<u32, BTreeMap<String, f64>>>,
    delay: Paths,
    inport: Port,
    outport: Port,
}

#[derive(Deserialize)]
struct Port {
    delay: Paths,
}

#[derive(Deserialize)]
struct Paths {
    data: Figure,
    valid: Figure,
    ready: Figure,
    #[serde(rename = "VR")]
    valid_to_ready: Option<Figure>,
    #[serde(rename = "CV")]
    condition_to_valid: Option<Figure>,
    #[serde(rename = "CR")]
    condition_to_ready: Option<Figure>,
    #[serde(rename = "VD")]
    valid_to_data: Option<Figure>,
}

pub(super) fn read(source: &Arc<Source>) -> Result<File> {
    let mut units = BTreeMap::from([(FREE.to_owned(), Entry::default())]);
    // Where an op has two implementations, `flopoco` is the default, and comes first.
    for (key, component) in json::parse::<BTreeMap<String, Component>>(source)? {
        let name = key.strip_prefix("handshake.").unwrap_or(&key);
        let name = name.trim_end_matches(".flopoco").trim_end_matches(".vivado");
        let entry = entry(component)
            .map_err(|cause| Error::new(format!("{}: {}: {cause}", source.name(), quoted(&key))))?;
        units.entry(name.to_owned()).or_insert(entry);
    }
    let default = units.get("addi").cloned().unwrap_or_default();
    Ok(File {
        _version: VERSION,
        name: source.name().into(),
        family: None,
        origin: "Dynamatic's timing model".into(),
        clock_to_output: Figure::flat(0.0),
        setup: Figure::flat(0.0),
        units,
        default,
    })
}

fn entry(Component { latency, delay, inport, outport }: Component) -> Result<Entry, String> {
    let mut entry = Entry::default();
    for (width, variants) in latency.into_values().next().unwrap_or_default() {
        let (input, output) = (inport.delay.data.at(width), outport.delay.data.at(width));
        for (internal, cycles) in variants {
            let internal = checked(internal.parse().map_err(|_| format!("{internal:?} is not a delay"))?)?;
            let stages = Stages { input, internal, output };
            entry.pipelines.entry(width).or_default().insert(cycles as u32, stages);
        }
    }
    let crossing = [
        (Leg(Valid, Ready), delay.valid_to_ready),
        (Leg(Data, Valid), delay.condition_to_valid),
        (Leg(Data, Ready), delay.condition_to_ready),
        (Leg(Valid, Data), delay.valid_to_data),
    ];
    let straight = [
        (Leg::DATA, delay.data),
        (Leg(Valid, Valid), delay.valid),
        (Leg(Ready, Ready), delay.ready),
        (Leg(Data, Register), inport.delay.data),
        (Leg(Valid, Register), inport.delay.valid),
        (Leg(Register, Ready), inport.delay.ready),
        (Leg(Register, Data), outport.delay.data),
        (Leg(Register, Valid), outport.delay.valid),
        (Leg(Ready, Register), outport.delay.ready),
    ];
    let figures = crossing.into_iter().filter_map(|(leg, figure)| Some((leg, figure?))).chain(straight);
    entry.delays = figures.map(|(leg, figure)| (leg, figure.stepped())).collect();
    Ok(entry)
}
