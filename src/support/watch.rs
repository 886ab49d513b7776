//! Stopping long work from outside.

/// The work was told to stop before it had an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

/// Long work calls this every millisecond or so, on the thread that started it, and gives up on
/// an error.
pub type Watch<'a> = &'a mut (dyn FnMut() -> Result<(), Interrupted> + Send);
