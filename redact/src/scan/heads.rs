//! Step 2: whether the four bytes at a mark can start any trigger.

use super::Trigger;

const SLOT_BITS: u32 = 12;
pub(super) const SLOTS: usize = 1 << SLOT_BITS;

/// By the hash of two bytes: which third and which fourth bytes can follow, as a bit for their low five.
pub(super) struct Heads(Box<[u64; SLOTS]>);

#[inline(always)]
pub(super) fn slot_of(first: u8, second: u8) -> usize {
    (u32::from(u16::from_le_bytes([first, second])).wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)) as usize
}

/// The slot of each way to spell a trigger's first two bytes.
pub(super) fn slots_of<T>(trigger: &Trigger<T>) -> impl Iterator<Item = usize> {
    let is_exact = trigger.place.is_exact();
    let cases = |byte: u8| {
        [byte, byte ^ 0x20].into_iter().take(if is_exact || !byte.is_ascii_alphabetic() { 1 } else { 2 })
    };
    let seconds = cases(trigger.literal[1]);
    cases(trigger.literal[0]).flat_map(move |first| seconds.clone().map(move |second| slot_of(first, second)))
}

impl Heads {
    pub(super) fn new<T>(triggers: &[Trigger<T>]) -> Self {
        let mut followers = Box::new([0; SLOTS]);
        for trigger in triggers {
            let bit = |at: usize| trigger.literal.get(at).map_or(u32::MAX.into(), |byte| 1 << (byte % 32));
            for slot in slots_of(trigger) {
                followers[slot] |= bit(2) | bit(3) << 32;
            }
        }
        Self(followers)
    }

    #[inline(always)]
    pub(super) fn may_match(&self, bytes: &[u8; 4]) -> bool {
        let followers = self.0[slot_of(bytes[0], bytes[1])];
        followers >> (bytes[2] % 32) & followers >> (32 + bytes[3] % 32) & 1 == 1
    }
}
