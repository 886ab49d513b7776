//! Values against the definitions, which know nothing of stops, numbers or canonical forms.

use super::{Halt, Id, Store, Style, Sum};
use crate::rules::{ByColor, Color};
use crate::support::{Budget, Meter, Rng};

struct Tree([Vec<Tree>; 2]);

impl Tree {
    fn random(rng: &mut Rng, depth: u32) -> Self {
        let most = if depth == 0 { 1 } else { 3 };
        Self([(); 2].map(|()| (0..rng.below(most)).map(|_| Self::random(rng, depth - 1)).collect()))
    }

    fn at_most(&self, other: &Self) -> bool {
        !self.0[0].iter().any(|left| other.at_most(left))
            && !other.0[1].iter().any(|right| right.at_most(self))
    }

    fn value(&self, store: &mut Store, meter: &mut Meter) -> Id {
        let options =
            self.0.each_ref().map(|side| side.iter().map(|t| t.value(store, meter)).collect());
        store.canonical(ByColor(options), meter).unwrap()
    }
}

fn with_store(work: impl FnOnce(&mut Store, &mut Meter) -> Result<(), Halt>) {
    work(&mut Store::default(), &mut Meter::new(Budget::new(None, None), &mut || Ok(()))).unwrap();
}

#[test]
fn order_and_equality_are_those_of_the_game_trees() {
    with_store(|store, meter| {
        let rng = &mut Rng::new(0, 0);
        let trees: Vec<_> = (0..400).map(|index| Tree::random(rng, 2 + index % 4)).collect();
        let ids: Vec<_> = trees.iter().map(|tree| tree.value(store, meter)).collect();
        for (g, &a) in trees.iter().zip(&ids) {
            for (h, &b) in trees.iter().zip(&ids) {
                assert_eq!(store.at_most(a, b, meter)?, g.at_most(h));
                assert_eq!(a == b, g.at_most(h) && h.at_most(g));
            }
        }
        Ok(())
    });
}

#[test]
fn a_sum_of_parts_has_the_winner_and_the_mean_of_its_canonical_form() {
    with_store(|store, meter| {
        let rng = &mut Rng::new(1, 0);
        for _ in 0..2000 {
            let zero = store.parse("0", meter)?;
            let (mut sum, mut whole) = (Sum::default(), zero);
            for _ in 0..3 {
                let part = Tree::random(rng, 4).value(store, meter);
                sum.add(part, store)?;
                whole = store.add(whole, part, meter)?;
            }
            assert_eq!(sum.mean(), store.thermograph(whole)?.mean);
            for side in Color::BOTH {
                assert_eq!(
                    sum.wins(side, store, meter)?,
                    !store.prefers(side, [zero, whole], meter)?
                );
                let bound =
                    store.number(super::Dyadic::whole(sum.at_least(side).into()).seen_by(side))?;
                assert!(store.prefers(side, [whole, bound], meter)?);
            }
            let (text, _) = store.print(whole, Style::Plain, usize::MAX);
            assert_eq!(store.parse(&text, meter)?, whole, "{text}");
        }
        Ok(())
    });
}

#[test]
fn options_that_their_stops_tell_apart_are_not_compared_in_pairs() {
    let switches = |most| (1..=most).map(|size| format!("+-{size}")).collect::<Vec<_>>().join(",");
    let (store, watch) = (&mut Store::default(), &mut || Ok(()));
    let meter = &mut Meter::new(Budget::new(Some(20 * 30_000), None), watch);
    let few = store.parse(&format!("{{{}|-5}}", switches(6)), meter).unwrap();
    assert_eq!(store.parse(&format!("{{{}|-5}}", switches(30_000)), meter), Ok(few));
}
