//! From names to Verilog identifiers.
//!
//! No identifier made from a name holds `__`. That is left to join an op to its wires (`fork0__outs_1`) and a design
//! to its modules (`fir__fork2`), so none of them can clash.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;

/// Leaves room for a port's name within the 127 characters that Verilator keeps.
const MAX_LENGTH: usize = 80;
const STEM_LENGTH: usize = 32;
const HASH_DIGITS: usize = 12;

/// The keywords of IEEE 1800-2017, and then the further words that Verilator or Icarus reserve.
const KEYWORDS: &str = "accept_on alias always always_comb always_ff always_latch and assert assign assume automatic \
    before begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle checker class clocking \
    cmos config const constraint context continue cover covergroup coverpoint cross deassign default defparam design \
    disable dist do edge else end endcase endchecker endclass endclocking endconfig endfunction endgenerate endgroup \
    endinterface endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable endtask enum \
    event eventually expect export extends extern final first_match for force foreach forever fork forkjoin function \
    generate genvar global highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies import incdir include \
    initial inout input inside instance int integer interconnect interface intersect join join_any join_none large let \
    liblist library local localparam logic longint macromodule matches medium modport module nand negedge nettype new \
    nexttime nmos nor noshowcancelled not notif0 notif1 null or output package packed parameter pmos posedge primitive \
    priority program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand \
    randc randcase randsequence rcmos real realtime ref reg reject_on release repeat restrict return rnmos rpmos rtran \
    rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared sequence shortint shortreal \
    showcancelled signed small soft solve specify specparam static string strong strong0 strong1 struct super supply0 \
    supply1 sync_accept_on sync_reject_on table tagged task this throughout time timeprecision timeunit tran tranif0 \
    tranif1 tri tri0 tri1 triand trior trireg type typedef union unique unique0 unsigned until until_with untyped use \
    uwire var vectored virtual void wait wait_order wand weak weak0 weak1 while wildcard wire with within wor xnor xor \
    bool mailbox process semaphore std wone wreal";

/// Whether Verilog reads `name` as one identifier.
pub(super) fn is_identifier(name: &str) -> bool {
    static RESERVED: LazyLock<HashSet<&str>> = LazyLock::new(|| KEYWORDS.split(' ').collect());
    name.bytes().next().is_some_and(|first| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !RESERVED.contains(name)
}

/// Whether `name` can be one of our identifiers as it is.
pub(super) fn is_legal(name: &str) -> bool {
    let bytes = name.as_bytes();
    let looks_mapped = bytes.len() > HASH_DIGITS + 2 && {
        let (head, hash) = bytes.split_at(bytes.len() - HASH_DIGITS);
        head.ends_with(b"_h") && hash.iter().all(u8::is_ascii_hexdigit)
    };
    bytes.len() <= MAX_LENGTH
        && is_identifier(name)
        && !bytes.windows(2).any(|pair| pair == b"__")
        && !looks_mapped
}

/// The readable part of a name: its letters and digits, with one `_` for each run of anything else.
pub(super) fn stem(name: &str) -> String {
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut stem = words.join("_");
    if !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
        stem.insert(0, 'x');
    }
    stem[..stem.len().min(STEM_LENGTH)].trim_end_matches('_').to_owned()
}

/// An identifier that depends on nothing but `name`, and that no legal name is like.
fn mapped(name: &str) -> String {
    format!("{}_h{:.HASH_DIGITS$}", stem(name), blake3::hash(name.as_bytes()).to_hex())
}

/// `name` itself if it is legal and `is_free`; otherwise its mapping.
pub(super) fn identifier(name: &str, is_free: bool) -> Cow<'_, str> {
    if is_free && is_legal(name) { name.into() } else { mapped(name).into() }
}

/// Text for the middle of a `//` comment: quoted, in printable ASCII, and with nothing that a tool would obey.
pub(super) fn comment(text: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || " _-.:/<>[]()&;,+=".contains(c);
    let escaped: String = text
        .chars()
        .take(400)
        .map(|c| if plain(c) { c.into() } else { format!("%{:02X}", c as u32) })
        .collect();
    // Yosys and others look for their directives anywhere in a comment.
    format!("\"{}\"", escaped.replace("translate_o", "translate%5Fo"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_names_share_an_identifier() {
        let mut names = vec!["a.b", "a_b", "a-b", "A_B", "a__b", "", "_", "0", "wire", "名前", "größe"];
        let imitation = mapped("a.b");
        names.push(&imitation);
        let identifiers: HashSet<_> = names.iter().map(|name| identifier(name, true)).collect();
        assert_eq!(identifiers.len(), names.len());
        assert!(identifiers.contains("a_b") && identifiers.contains("A_B"));
        assert!(identifiers.iter().all(|identifier| !identifier.contains("__") && identifier.is_ascii()));
    }

    #[test]
    fn a_comment_stays_one_line_of_text() {
        assert_eq!(comment("a\n*/ `x\\"), "\"a%0A%2A/ %60x%5C\"");
    }
}
