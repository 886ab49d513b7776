//! The engine: one object for a whole game, which keeps its tree and its tables.

use super::lines::Lines;
use super::searcher::{Attempts, Searcher, Settings};
use super::tree::Tree;
use super::{Analysis, Query, Variation};
use crate::eval::{HalfMove, SearchState};
use crate::rules::Position;
use crate::support::{Allowance, Budget, Interrupted, Rng, Watch};

/// All that decides an engine's next moves. It is small, since the tree and the tables can be had
/// again by repeating the searches.
#[derive(Clone, Debug, Default)]
pub struct EngineState {
    pub seed: u64,
    /// The games before this one.
    pub games: u64,
    /// Each search of this game with its nodes, which are `None` if it cannot be repeated.
    pub searches: Vec<(Position, Option<u64>)>,
}

#[derive(Debug)]
struct Memory {
    searcher: Searcher,
    /// Of the last search that grew one.
    tree: Option<Tree>,
}

#[derive(Debug)]
pub struct Engine {
    settings: Settings,
    state: EngineState,
    memory: Option<Memory>,
    /// Thousands of engines may wait for their turns. Those that find no room drop their memory.
    allowance: Allowance,
}

impl Engine {
    pub fn new(settings: Settings, seed: u64) -> Self {
        Self::resume(settings, EngineState { seed, ..EngineState::default() })
    }

    pub fn resume(settings: Settings, state: EngineState) -> Self {
        Self { settings, state, memory: None, allowance: Allowance::default() }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn state(&self) -> &EngineState {
        &self.state
    }

    /// The best line. There is none only if the game is over.
    pub fn best(
        &mut self,
        position: &Position,
        budget: Budget,
        watch: Watch,
    ) -> Result<Option<Variation>, Interrupted> {
        let mut best = None;
        self.search(position, Query::best(budget), watch, |mut found| best = found.lines.pop())?;
        Ok(best)
    }

    /// Calls `show` every few milliseconds and at the end, also if it is interrupted. A position
    /// that cannot follow from the last begins a new game.
    pub fn search(
        &mut self,
        position: &Position,
        query: Query,
        watch: Watch,
        show: impl FnMut(Analysis),
    ) -> Result<(), Interrupted> {
        self.search_and(position, query, watch, show, |_| ())
    }

    /// [`Engine::best`], and the value of each half that the search looked into, for the side to move.
    pub fn root_values(
        &mut self,
        position: &Position,
        budget: Budget,
        watch: Watch,
    ) -> Result<Option<RootValues>, Interrupted> {
        let (mut best, mut values) = (None, Vec::new());
        let show = |mut found: Analysis| best = found.lines.pop();
        self.search_and(position, Query::best(budget), watch, show, |tree| values = tree.values())?;
        Ok(best.map(|best| RootValues { best, values }))
    }

    fn search_and(
        &mut self,
        position: &Position,
        query: Query,
        watch: Watch,
        show: impl FnMut(Analysis),
        read: impl FnOnce(&Tree),
    ) -> Result<(), Interrupted> {
        if position.winner().is_some() {
            return Ok(());
        }
        if self.state.searches.last().is_some_and(|(last, _)| !position.may_follow(last)) {
            (self.state.games, self.memory) = (self.state.games.wrapping_add(1), None);
            self.state.searches.clear();
        }
        let mut memory = match self.memory.take() {
            Some(memory) => memory,
            None => self.recall(position, watch)?,
        };
        let ended = memory.search(position, query, watch, show);
        memory.tree.iter().find(|tree| tree.position == *position).map(read);

        let plain = query.lines == 1 && query.only.is_empty() && self.settings.threads == 1;
        let repeats = plain && query.budget.deadline.is_none() && ended.is_ok();
        self.state.searches.push((*position, repeats.then_some(query.budget.nodes)));
        let bytes = memory.searcher.bytes() + memory.tree.as_ref().map_or(0, Tree::allocated);
        self.memory = self.allowance.claim(bytes).then_some(memory);
        ended
    }

    /// The memory that this game's searches leave, or a blank one if they cannot be repeated.
    fn recall(&self, like: &Position, watch: Watch) -> Result<Memory, Interrupted> {
        let EngineState { seed, games, searches } = &self.state;
        let searcher = Searcher::new(self.settings.clone(), like, Rng::new(*seed, *games));
        let mut memory = Memory { searcher, tree: None };
        let repeats = |(position, nodes): &(Position, Option<u64>)| {
            nodes.is_some() && position.is_like(like) && position.winner().is_none()
        };
        if searches.iter().all(repeats) {
            for (position, nodes) in searches {
                memory.search(position, Query::best(Budget::new(*nodes, None)), watch, drop)?;
            }
        }
        Ok(memory)
    }
}

impl Memory {
    fn search(
        &mut self,
        position: &Position,
        query: Query,
        watch: Watch,
        mut show: impl FnMut(Analysis),
    ) -> Result<(), Interrupted> {
        let Self { searcher, tree: kept } = self;
        searcher.begin();
        let parameters = searcher.settings.parameters;
        if !query.only.is_empty() {
            let tree = &mut Tree::new(*position, parameters);
            return Lines::new(searcher, tree, query).search(watch, show);
        }
        let below =
            kept.take().and_then(|old| Some(old.subtree(old.find(position)?, *position, 0)));
        let tree = kept.insert(below.unwrap_or_else(|| Tree::new(*position, parameters)));
        if query.lines > 1 {
            return Lines::new(searcher, tree, query).search(watch, show);
        }
        let mut attempts = Attempts::new(searcher, position, query.budget);
        loop {
            let solved = attempts.next(searcher, position, query.budget, watch);
            if let Ok(Some(line)) = solved {
                show(Analysis { lines: vec![line], nodes: searcher.nodes });
                return Ok(());
            }
            let budget = if solved.is_ok() { query.budget } else { Budget::new(Some(0), None) };
            searcher.grow(tree, &[], budget, 1);
            let nodes = searcher.nodes;
            show(Analysis { lines: Vec::from_iter(tree.best_line(nodes)), nodes });
            if solved?.is_none() && tree.is_proven() || budget.is_spent(nodes) {
                return Ok(());
            }
            watch()?;
        }
    }
}

/// What a search thinks of a position, for an evaluation or a network to learn from.
#[derive(Clone, Debug)]
pub struct RootValues {
    pub best: Variation,
    /// Each action that it looked into, after the amazon's move if it is an arrow.
    values: Vec<(Option<HalfMove>, HalfMove, f32)>,
}

impl RootValues {
    /// Of a place in the turn that was searched: the actions that it looked into, with their values.
    pub fn searched(&self, state: &SearchState) -> impl Iterator<Item = (HalfMove, f32)> {
        let own = self.values.iter().filter(|(path, ..)| *path == state.path);
        own.map(|&(_, half, value)| (half, value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::{Evaluator, Session};
    use crate::frozen::Classic;
    use crate::notation::parse_position;
    use crate::rules::{History, Move};
    use crate::search::tree::ROOT;
    use crate::search::worker::ACTIONS_AT_ONCE;
    use std::sync::Arc;

    fn classic() -> Settings {
        Settings::new(Arc::new(Classic::load()))
    }

    fn line(engine: &mut Engine, position: Position, nodes: u64) -> Vec<Move> {
        let budget = Budget::new(Some(nodes), None);
        engine.best(&position, budget, &mut || Ok(())).unwrap().unwrap().moves
    }

    #[test]
    fn a_full_tree_is_pruned_and_the_search_goes_on() {
        let bytes = |most_tree_bytes| {
            let mut game = History::new(parse_position("8x8").unwrap());
            let mut engine = Engine::new(Settings { threads: 2, most_tree_bytes, ..classic() }, 0);
            for mv in line(&mut engine, *game.start(), 600_000) {
                game.push(mv.named(game.start().geometry())).unwrap();
            }
            let tree = engine.memory.unwrap().tree.unwrap();
            assert!(tree.node(ROOT).visits() > 10_000);
            tree.bytes()
        };
        // It may pass its limit by what one of the ten rounds adds.
        assert!(bytes(100_000) < bytes(usize::MAX) / 4);
    }

    #[test]
    fn the_tree_is_kept_from_turn_to_turn() {
        let position = parse_position("6x6").unwrap();
        let mut engine = Engine::new(classic(), 0);
        let first = line(&mut engine, position, 100_000);
        assert_eq!(line(&mut engine, position.after(first[0]).after(first[1]), 0), first[2..]);
    }

    #[test]
    fn an_engine_that_loses_its_memory_at_every_turn_plays_the_same_game() {
        let mut position = parse_position("8x8").unwrap();
        let [mut steady, mut forgetful] = [(); 2].map(|()| Engine::new(classic(), 3));
        while position.winner().is_none() {
            let moves = line(&mut steady, position, 700);
            assert_eq!(line(&mut forgetful, position, 700), moves);
            (position, forgetful.memory) = (position.after(moves[0]), None);
        }
    }

    /// Values nothing, and has a prior for arrows onto the last squares.
    #[derive(Debug)]
    struct Guide;

    impl Evaluator for Guide {
        fn session(&self, _: &Position) -> Box<dyn Session + '_> {
            Box::new(Self)
        }

        fn sharpness(&self) -> f32 {
            1.0
        }
    }

    impl Session for Guide {
        fn evaluate(&mut self, positions: &[Position], values: &mut Vec<f32>) {
            *values = vec![0.0; positions.len()];
        }

        fn evaluate_actions(
            &mut self,
            _: &SearchState,
            actions: &[HalfMove],
            values: &mut Vec<f32>,
        ) {
            *values = vec![0.0; actions.len()];
        }

        fn priors(&mut self, _: &SearchState, actions: &[HalfMove], priors: &mut Vec<f32>) -> bool {
            *priors = actions.iter().map(|half| half[1].index() as f32 / 128.0 - 1.0).collect();
            true
        }
    }

    #[test]
    fn priors_choose_the_options_that_are_rated() {
        let position = parse_position("q9/10/10/10/4Q5/10/10/10/10/10 w").unwrap();
        let settings = Settings::new(Arc::new(Guide));
        let rated = settings.parameters.actions_due(true, 1).next_multiple_of(ACTIONS_AT_ONCE);
        for seed in 0..20 {
            let mv = line(&mut Engine::new(settings.clone(), seed), position, 0)[0];
            let arrows =
                SearchState { position, path: Some([mv.origin, mv.destination]) }.actions();
            assert!(arrows[arrows.len() - rated..].contains(&[mv.destination, mv.arrow]));
        }
    }
}
