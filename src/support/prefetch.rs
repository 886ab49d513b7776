//! Asking the cache for memory shortly before it is used.

#![allow(unsafe_code)]

/// The bytes in a cache line.
pub const LINE: usize = 64;

/// Starts loading `count` items from `first` on. Any address will do, and no result depends on it.
///
/// Its safe twin is to do nothing, as it does on other processors than x86-64.
#[inline(always)]
pub fn prefetch<T>(first: *const T, count: usize) {
    for offset in (0..count * size_of::<T>()).step_by(LINE) {
        prefetch_line(first.cast::<i8>().wrapping_add(offset));
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch_line(_: *const i8) {}
