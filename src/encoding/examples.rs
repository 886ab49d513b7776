//! Recorded games as examples to imitate.

use super::{ActionSpace, Masks, Planes, Territory};
use crate::rules::{Game, State};
use crate::support::vectorised;

/// Room for the examples of some games, one for each action.
#[derive(Debug)]
pub struct Examples<'a> {
    pub observations: &'a mut [u8],
    pub masks: &'a mut [u8],
    pub actions: &'a mut [i64],
    /// +1 if the side that acts went on to win, −1 if it lost, and 0 if the game is unfinished.
    pub outcomes: &'a mut [f32],
}

impl Examples<'_> {
    /// The planes and the actions that suit all the games, and the number of rows that they give.
    pub fn layout(
        games: &[&Game],
        whole_turns: bool,
        territory: Territory,
    ) -> Result<(Planes, ActionSpace, usize), &'static str> {
        let mut starts = games.iter().map(|game| game.history.start());
        let start =
            starts.clone().max_by_key(|start| start.most_amazons()).ok_or("there are no games")?;
        if !starts.all(|other| other.is_like(start)) {
            return Err("the games must all have the same board size and variant");
        }
        let space = ActionSpace::new(start, whole_turns);
        let turns: usize = games.iter().map(|game| game.history.moves().len()).sum();
        Ok((Planes::new(start, territory), space, turns * space.actions_per_turn()))
    }

    /// Writes a game's examples from row `first` on, and returns the row after them.
    pub fn write(
        &mut self,
        first: usize,
        game: &Game,
        planes: &Planes,
        space: &ActionSpace,
    ) -> usize {
        vectorised!(|cpu| {
            let mut row = first;
            for (position, mv) in game.history.turns() {
                let mut state = State::new(position);
                for action in space.encode(&position, mv) {
                    planes.write(cpu, &state, &mut self.observations[row * planes.cells()..]);
                    Masks { actions: *space, packed: false }.write(
                        cpu,
                        &state,
                        &mut self.masks[row * space.size()..],
                    );
                    self.actions[row] = action as i64;
                    self.outcomes[row] =
                        game.winner.map_or(0, |winner| winner.sign(position.turn())).into();
                    space.play_unchecked(cpu, &mut state, action as i64);
                    row += 1;
                }
            }
            row
        },)
    }
}
