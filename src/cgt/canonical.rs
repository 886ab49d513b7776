//! From any options to the canonical form of their game.

use super::arithmetic::by_stops;
use super::store::Options;
use super::{Dyadic, Halt, Id, Store};
use crate::rules::{ByColor, Color};
use crate::support::Meter;

/// A game that is no number, and is not in the store.
struct Draft {
    options: Options,
    stops: ByColor<Dyadic>,
}

impl Store {
    pub fn canonical(&mut self, mut options: Options, meter: &mut Meter) -> Result<Id, Halt> {
        for side in Color::BOTH {
            self.drop_dominated(&mut options[side], side, meter)?;
        }
        let [low, high] = Color::BOTH.map(|side| self.first_allowed(&options[side], side, meter));
        if let Some(number) = Dyadic::simplest(low?, high?) {
            return self.number(number);
        }
        let stops =
            ByColor::from_fn(|side| self.best_stop(&options[side], side).unwrap_or_default());
        let (draft, mut kept) = (Draft { options, stops }, Options::default());
        for side in Color::BOTH {
            let (mut pending, mut reversed) = (draft.options[side].clone(), false);
            while let Some(option) = pending.pop() {
                let reverses = self.any_option(option, !side, |store, reply| {
                    let reverses = store.gains(!side, reply, &draft, meter)?;
                    pending.extend(store.options(reply, side).iter().filter(|_| reverses));
                    Ok(reverses)
                })?;
                kept[side].extend((!reverses).then_some(option));
                reversed |= reverses;
            }
            if reversed {
                self.drop_dominated(&mut kept[side], side, meter)?;
            }
        }
        self.intern(kept)
    }

    fn drop_dominated(
        &mut self,
        options: &mut Vec<Id>,
        side: Color,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        // With the best in front, few that are kept are thrown out again.
        let stops = |id| [!side, side].map(|first| -self.stop(id, first).seen_by(side));
        options.sort_unstable_by_key(|&id| (stops(id), id));
        options.dedup();
        // No option beats one that has a better stop. So those kept are in the order of the stop
        // that is not sorted above, and each new one meets only the last of them.
        let mut kept = 0;
        'next: for index in 0..options.len() {
            let option = options[index];
            let stop = |id| self.stop(id, side).seen_by(side);
            let place = options[..kept].partition_point(|&rival| stop(rival) < stop(option));
            meter.charge(1 + (kept - place) / 16)?;
            for rival in (place..kept).rev() {
                if self.prefers(side, [options[rival], option], meter)? {
                    continue 'next;
                } else if self.prefers(side, [option, options[rival]], meter)? {
                    options.copy_within(rival + 1..kept, rival);
                    kept -= 1;
                }
            }
            options.copy_within(place..kept, place + 1);
            options[place] = option;
            kept += 1;
        }
        options.truncate(kept);
        Ok(())
    }

    /// The nearest number that a side's options allow the game to be: none is as good for it.
    fn first_allowed(
        &mut self,
        options: &[Id],
        side: Color,
        meter: &mut Meter,
    ) -> Result<Option<Dyadic>, Halt> {
        let Some(stop) = self.best_stop(options, side) else { return Ok(None) };
        let number = self.number(stop)?;
        for &option in options {
            if self.prefers(side, [option, number], meter)? {
                return Ok(Some(stop + Dyadic(1).seen_by(side)));
            }
        }
        Ok(Some(stop))
    }

    /// Whether a side likes `id` at least as much as the draft.
    fn gains(
        &mut self,
        side: Color,
        id: Id,
        draft: &Draft,
        meter: &mut Meter,
    ) -> Result<bool, Halt> {
        let (ours, theirs) = (&self.node(id).stops, &draft.stops);
        let (low, high) = if side == Color::White { (theirs, ours) } else { (ours, theirs) };
        if let Some(answer) = by_stops(low, high) {
            return Ok(answer);
        }
        meter.charge(1)?;
        for &option in &draft.options[side] {
            if self.prefers(side, [option, id], meter)? {
                return Ok(false);
            }
        }
        Ok(!self.any_option(id, !side, |store, reply| store.gains(!side, reply, draft, meter))?)
    }
}
