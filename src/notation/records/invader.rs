//! Invader's saved games: blocks between lines such as `<BOARD-SETUP-START>`. Red is our White.

use crate::notation::{parse_name, plain};
use crate::rules::{Bitboard, ByColor, Geometry, Position, Setup};
use std::error::Error;

/// What a plain line such as `<GAME-INFO-END>` says, in upper case.
pub(super) fn block_name(line: &str) -> Option<String> {
    let name = line.trim_start().strip_prefix('<')?.split_once('>')?.0.to_ascii_uppercase();
    (name.ends_with("-START") || name.ends_with("-END")).then_some(name)
}

/// The start, from the lines of the block `BOARD-SETUP`.
pub(super) fn start<'t>(block: impl Iterator<Item = &'t str>) -> Result<Position, Box<dyn Error>> {
    let lines: Vec<_> = block.map(|line| plain(line).to_ascii_uppercase()).collect();
    let field = |name: &str| {
        let value = lines.iter().find_map(|line| line.trim().strip_prefix(name)?.split_once('='));
        value.map(|pair| pair.1.trim_matches([' ', ','])).ok_or(format!("there is no line {name}="))
    };
    let side = |name| field(name)?.parse().map_err(|_| format!("{name}= needs a number"));
    let geometry = Geometry::of(side("COLUMNS")?, side("ROWS")?)?;
    let squares = |name| -> Result<Bitboard, Box<dyn Error>> {
        let words = field(name)?.split([',', ' ']).filter(|word| !word.is_empty());
        let off = |word| format!("{word} is off the board");
        words.map(|word| Ok(geometry.find(parse_name(word)?).ok_or(off(word))?)).collect()
    };
    let amazons = ByColor([squares("RED-AMAZONS")?, squares("BLUE-AMAZONS")?]);
    Ok(Position::new(Setup { amazons, arrows: squares("ARROWS")?, ..Setup::empty(geometry) })?)
}
