//! Asks for text before a pass reaches it. Without that, a pass over more text than the cache holds spends up to
//! half of its time waiting for memory. These are only hints, so they may point past the text.

/// Far enough for the bytes to arrive, and near enough for them to stay in the first cache.
const AHEAD: usize = 4096;

/// For a pass that has `rest` still to read. One call brings 64 bytes.
#[inline(always)]
pub(crate) fn ahead(rest: &[u8]) {
    at(rest, AHEAD);
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn at(text: &[u8], index: usize) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

    fearless_simd::kernel!(
        #[inline(always)]
        fn hint(_sse2: Sse2, address: *const i8) {
            _mm_prefetch::<_MM_HINT_T0>(address);
        }
    );
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        hint(sse2, text.as_ptr().wrapping_add(index).cast());
    }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub(crate) fn at(_text: &[u8], _index: usize) {}
