//! Invader's saved games: blocks between lines such as `<BOARD-SETUP-START>`. Red is our White.

use crate::notation::{parse_name, plain};
use crate::rules::{Bitboard, ByColor, Geometry, Position, Setup};
use std::error::Error;

/// The start, from the lines of the block `BOARD-SETUP`.
pub(super) fn start(block: &[&str]) -> Result<Position, Box<dyn Error>> {
    let lines: Vec<_> = block.iter().map(|line| plain(line).to_ascii_uppercase()).collect();
    let field = |name: &str| {
        let found =
            lines.iter().filter_map(|line| line.split_once('=')).find(|pair| pair.0.trim() == name);
        found.map(|pair| pair.1.trim()).ok_or(format!("the setup has no line {name}="))
    };
    let side = |name| field(name)?.parse().map_err(|_| format!("{name}= needs a number"));
    let geometry = Geometry::of(side("COLUMNS")?, side("ROWS")?)?;
    let squares = |name| -> Result<Bitboard, Box<dyn Error>> {
        let words = field(name)?.split([',', ' ']).filter(|word| !word.is_empty());
        words
            .map(|word| {
                Ok(geometry.find(parse_name(word)?).ok_or(format!("{word} is off the board"))?)
            })
            .collect()
    };
    let amazons = ByColor([squares("RED-AMAZONS")?, squares("BLUE-AMAZONS")?]);
    Ok(Position::new(Setup { amazons, arrows: squares("ARROWS")?, ..Setup::empty(geometry) })?)
}
