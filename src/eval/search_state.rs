//! Where a search stands: between two turns, or halfway through one.

use crate::rules::{Move, Position, Square};
use crate::support::vectorised;

/// Half a move: an amazon's origin and destination, or its destination and its arrow's square.
pub type HalfMove = [Square; 2];

/// A position, perhaps with an amazon moved along `path` and yet to shoot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchState {
    pub position: Position,
    pub path: Option<HalfMove>,
}

impl SearchState {
    pub fn new(position: Position) -> Self {
        Self { position, path: None }
    }

    /// Visits the halves that may follow, in ascending order.
    #[inline]
    pub fn each_action(&self, mut visit: impl FnMut(HalfMove)) {
        let position = &self.position;
        vectorised!(|cpu| if let Some([origin, destination]) = self.path {
            for arrow in position.targets(cpu, origin, destination) {
                visit([destination, arrow]);
            }
        } else {
            for origin in position.movable() {
                for destination in position.destinations(cpu, origin) {
                    visit([origin, destination]);
                }
            }
        });
    }

    pub fn actions(&self) -> Vec<HalfMove> {
        let mut actions = Vec::new();
        self.each_action(|half| actions.push(half));
        actions
    }

    #[inline]
    pub fn after(&self, half: HalfMove) -> Self {
        let Some([origin, destination]) = self.path else {
            return Self { path: Some(half), ..*self };
        };
        Self::new(self.position.after(Move { origin, destination, arrow: half[1] }))
    }
}
