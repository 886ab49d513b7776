//! Tunes the evaluation by self-play, and rewrites its weights.
//!
//! ```sh
//! cargo run --release --example tune -- normal GENERATIONS GAMES NODES [fresh]
//! ```
//!
//! The first argument is `normal` or `misere`. Each generation plays GAMES games with NODES nodes a
//! turn, then fits the networks to the last few generations. It starts from the weights in the
//! source tree, or with `fresh` from a plain count of territory.

mod fit;
mod games;

use amazons::support::Stream;
use amazons::territory::Weights;
use rayon::prelude::*;
use std::collections::VecDeque;
use std::error::Error;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/territory/weights.bin");
const GENERATIONS_KEPT: usize = 6;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [rule, generations, count, nodes, rest @ ..] = &arguments[..] else {
        return Err("usage: tune normal|misere GENERATIONS GAMES NODES [fresh]".into());
    };
    let misere = rule == "misere";
    let (generations, count, nodes): (u64, u64, u64) =
        (generations.parse()?, count.parse()?, nodes.parse()?);
    let mut weights = Weights::from_bytes(std::fs::read(PATH)?[..].try_into()?);
    let mut stream = Stream::new(nodes, count);
    if rest.first().is_some_and(|word| word == "fresh") {
        let start = fit::counting_territory(misere, &mut stream);
        let evaluator = if misere { &mut weights.misere } else { &mut weights.normal };
        (evaluator.between_turns, evaluator.before_arrow) = (start, start);
    }

    let mut recent = VecDeque::new();
    for generation in 1..=generations {
        let seed = stream.seed();
        let played: Vec<_> = (0..count)
            .into_par_iter()
            .map(|index| games::play(&weights, misere, nodes, Stream::new(seed, index)))
            .collect();
        recent.push_front(played.iter().flat_map(games::samples).collect::<Vec<_>>());
        recent.truncate(GENERATIONS_KEPT);

        let mut evaluator = if misere { weights.misere } else { weights.normal };
        let whole_error =
            fit::fit(&mut evaluator.between_turns, recent.iter().flatten().collect(), &mut stream);
        *(if misere { &mut weights.misere } else { &mut weights.normal }) = evaluator;

        let halves: Vec<_> = played
            .par_iter()
            .flat_map_iter(|game| games::samples_before_arrow(&weights, game))
            .collect();
        let half_error =
            fit::fit(&mut evaluator.before_arrow, halves.iter().collect(), &mut stream);
        *(if misere { &mut weights.misere } else { &mut weights.normal }) = evaluator;

        let cells: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&weights));
        std::fs::write(PATH, cells.iter().flat_map(|cell| cell.to_le_bytes()).collect::<Vec<_>>())?;
        println!(
            "generation {generation}: squared error {whole_error:.4}, before the arrow {half_error:.4}"
        );
    }
    Ok(())
}
