//! Evaluations: the expected result of a position, without search.

mod classic;
mod counts;
mod evaluator;
mod file;
mod leads;
pub mod patterns;
mod perceptron;

mod placements;
mod quantised;
mod search_state;
mod shipped;

pub use evaluator::{BadEvaluation, Evaluator, Session};
pub use file::{FEATURES_VERSION, FILE_VERSION, is_evaluation};
pub use placements::write_features;
pub use search_state::{HalfMove, SearchState};
pub use shipped::Shipped;

use std::sync::Arc;

/// The evaluation in a file, of whichever architecture that names.
pub fn read(bytes: &[u8]) -> Result<Arc<dyn Evaluator>, BadEvaluation> {
    let file = file::File::open(bytes)?;
    match file.architecture() {
        "counts" => Ok(Arc::new(counts::Counts::read(&file)?)),
        "patterns" => Ok(Arc::new(patterns::Patterns::read(&file)?)),
        other => file::bad(format!("this release has no architecture {other:?}: upgrade amazons")),
    }
}
