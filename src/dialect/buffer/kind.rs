/// The `bufferType` of a buffer, in the order of its codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferKind {
    /// A pipeline register.
    OneSlotBreakDv,
    /// A skid slot: passes tokens while empty, and catches one if the output stalls.
    OneSlotBreakR,
    /// A FIFO that is bypassed while empty, and only adds capacity.
    FifoBreakNone,
    /// A FIFO of latency 1.
    FifoBreakDv,
    /// Cuts everything, at one token in two cycles.
    OneSlotBreakDvr,
    /// Stages that move or stall together.
    ShiftRegister,
    /// Holds one token for a fixed time.
    Counter,
}

impl BufferKind {
    pub(super) const ALL: [Self; 7] = [
        Self::OneSlotBreakDv,
        Self::OneSlotBreakR,
        Self::FifoBreakNone,
        Self::FifoBreakDv,
        Self::OneSlotBreakDvr,
        Self::ShiftRegister,
        Self::Counter,
    ];

    pub(super) const KEYWORDS: [&'static str; 7] = [
        "ONE_SLOT_BREAK_DV",
        "ONE_SLOT_BREAK_R",
        "FIFO_BREAK_NONE",
        "FIFO_BREAK_DV",
        "ONE_SLOT_BREAK_DVR",
        "SHIFT_REG_BREAK_DV",
        "COUNTER_BUFFER",
    ];

    /// Whether data and valid end at a register.
    pub fn cuts_tokens(self) -> bool {
        !matches!(self, Self::OneSlotBreakR | Self::FifoBreakNone)
    }

    /// Whether ready comes from a register.
    pub fn cuts_ready(self) -> bool {
        matches!(self, Self::OneSlotBreakR | Self::OneSlotBreakDvr)
    }

    pub(super) fn has_many_slots(self) -> bool {
        matches!(self, Self::FifoBreakNone | Self::FifoBreakDv | Self::ShiftRegister)
    }
}
