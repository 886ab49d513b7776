//! The combinatorial game values of regions, in normal play between two players.

use super::filling::{Filler, Goal};
use super::shape::{exact_key, shape_key};
use crate::cgt::{Dyadic, Halt, Id, Store};
use crate::regions::{Owner, Region, regions};
use crate::rules::{ByColor, Color, Position};
use crate::support::{Memo, Meter};

/// It remembers each region that it has valued, wherever it lay and whichever way round.
#[derive(Debug)]
pub struct Valuer {
    pub store: Store,
    pub(super) filler: Filler,
    /// With White to move, by either kind of key.
    known: Memo<u128, Id>,
}

impl Valuer {
    pub fn new(misere: bool) -> Self {
        let filler = Filler::new(if misere { Goal::FewestMoves } else { Goal::MostMoves });
        Self { store: Store::default(), filler, known: Memo::default() }
    }

    pub fn bytes(&self) -> usize {
        self.filler.bytes() + self.known.bytes()
    }

    /// Whoever is to move.
    pub fn value(&mut self, position: &Position, meter: &mut Meter) -> Result<Id, Halt> {
        let position = position.with_turn(Color::White);
        let key = exact_key(&position);
        if let Some(id) = self.known.get(&key) {
            return Ok(id);
        }
        let mut sum = None;
        for region in regions(&position).filter(|region| region.owner != Owner::Dead) {
            let id = self.region(&position, region, meter)?;
            sum = Some(sum.map_or(Ok(id), |sum| self.store.add(sum, id, meter))?);
        }
        let id = sum.map_or_else(|| self.store.number(Dyadic::ZERO), Ok)?;
        Ok(self.known.keep(key, id))
    }

    pub fn region(
        &mut self,
        position: &Position,
        region: Region,
        meter: &mut Meter,
    ) -> Result<Id, Halt> {
        let alone = position.only(region.squares).with_turn(Color::White);
        let key = shape_key(&alone);
        if let Some(id) = self.known.get(&key) {
            return Ok(id);
        }
        let id = match region.owner {
            Owner::Dead => self.store.number(Dyadic::ZERO)?,
            Owner::Side(side) => {
                let count =
                    self.filler.fill(&alone.with_turn(side), region.squares, u64::MAX, meter);
                if count.sure != count.hoped {
                    return Err(Halt::Spent);
                }
                self.store.number(Dyadic::whole(count.sure.into()).seen_by(side))?
            }
            Owner::Shared => match self.known.get(&shape_key(&alone.passed())) {
                Some(swapped) => self.store.negate(swapped)?,
                None => self.by_options(&alone, meter)?,
            },
        };
        Ok(self.known.keep(key, id))
    }

    fn by_options(&mut self, position: &Position, meter: &mut Meter) -> Result<Id, Halt> {
        let mut options = ByColor::<Vec<Id>>::default();
        for side in Color::BOTH {
            let position = position.with_turn(side);
            for mv in position.moves() {
                meter.charge(1)?;
                options[side].push(self.value(&position.after(mv), meter)?);
            }
        }
        self.store.canonical(options, meter)
    }
}
