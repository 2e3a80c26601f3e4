//! Asking the processor for memory before it is needed.
//!
//! With many thousands of activities, nearly every record that an event touches has left the cache. Fetching those of
//! the next few dozen events side by side costs about as much as waiting for one of them.

const CACHE_LINE: usize = 64;
/// Of a larger value, the start is enough to get the hardware going.
const MOST_BYTES: usize = 8 * CACHE_LINE;

/// A hint that has no effect on any result.
#[inline]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    let (start, size) = (std::ptr::from_ref(value).cast::<i8>(), size_of_val(value).min(MOST_BYTES));
    for line in 0..size.div_ceil(CACHE_LINE) {
        prefetch_line(start.wrapping_add(line * CACHE_LINE));
    }
    prefetch_line(start.wrapping_add(size.saturating_sub(1)));
}

#[inline]
fn prefetch_line(_address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "the instruction accesses nothing, and every x86-64 processor has it")]
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address, std::arch::x86_64::_MM_HINT_T0);
    }
}
