//! A limit, for the whole process, on memory that is kept only to save time.

use super::cores;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Enough for the two engines of a game on every core, each with a full tree.
static LIMIT: LazyLock<usize> = LazyLock::new(|| cores().max(2).saturating_mul(512 << 20));
static CLAIMED: AtomicUsize = AtomicUsize::new(0);

/// One holder's part. Dropping it gives that back.
#[derive(Debug, Default)]
pub struct Allowance(usize);

impl Allowance {
    /// Asks for `bytes` in place of what it had. If they are refused, it has none.
    pub fn claim(&mut self, bytes: usize) -> bool {
        CLAIMED.fetch_sub(self.0, Relaxed);
        let more = |claimed: usize| claimed.checked_add(bytes).filter(|all| all <= &*LIMIT);
        let granted = CLAIMED.fetch_update(Relaxed, Relaxed, more).is_ok();
        self.0 = if granted { bytes } else { 0 };
        granted
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        self.claim(0);
    }
}
