//! The constants of the engine's search. `benches/tune.py` sets them all at once, by games.

macro_rules! parameters {
    ($($(#[$doc:meta])* $name:ident: $value:literal in $least:literal..$most:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct Parameters {
            $($(#[$doc])* pub $name: f32,)+
        }

        impl Parameters {
            pub const TUNED: Self = Self { $($name: $value,)+ };
            /// The name, value and range of each.
            pub const TABLE: &[(&str, f32, f32, f32)] =
                &[$((stringify!($name), $value, $least, $most),)+];

            /// From values in the order of the table. Each is kept within its range.
            pub fn from_values(values: &[f32]) -> Self {
                let mut values = values.iter().copied().filter(|value| value.is_finite());
                Self { $($name: values.next().unwrap_or($value).clamp($least, $most),)+ }
            }
        }
    };
}

parameters! {
    /// The bonus for a little-visited move of an amazon.
    exploration: 0.1 in 0.01..0.2,
    /// The fraction of that bonus for an arrow, whose evaluation is surer.
    arrow_exploration: 0.14 in 0.02..0.6,
    /// An action this far below the best counts half in its parent's value.
    tolerance: 0.076 in 0.01..0.25,
    /// A position's own evaluation counts as this many visits, which averages out some noise.
    evaluation_visits: 3.1 in 0.0..8.0,
    /// The amazons' moves that a new node evaluates, rounded up to whole groups.
    first_paths: 6.7 in 1.0..32.0,
    /// How many more are due with each visit.
    path_widening: 5.2 in 0.1..8.0,
    /// The same two for arrows.
    first_arrows: 14.6 in 1.0..24.0,
    arrow_widening: 1.5 in 0.1..5.0,
    /// A child that is chosen gets this fraction of its visits more, before its parent chooses again.
    burst: 0.094 in 0.0..0.3,
    /// Gaps between values are taken to shrink towards ±1 in proportion to this less the square.
    spread: 1.18 in 1.01..1.6,
    /// The weight of an action's latest gap to the best, in its history.
    history_rate: 0.22 in 0.05..0.8,
    /// An action this far below the best has half the worst history.
    history_gap: 0.03 in 0.005..0.2,
    /// What is left of a correction's past after each update.
    correction_decay: 0.83 in 0.5..0.99,
    /// What is left of it after a turn.
    correction_turn_decay: 0.34 in 0.0..0.9,
    /// The weight of the belief that the evaluation needs no correction.
    correction_prior: 0.65 in 0.3..10.0,
    /// How much of its correction is added to an amazon's move.
    correction: 1.0 in 0.0..1.6,
    /// The same for an arrow.
    arrow_correction: 0.48 in 0.0..1.2,
    /// The fraction of a search that goes to the solver, where it is tried.
    solver_share: 0.333 in 0.05..0.7,
    /// It is tried if shared regions have this many empty squares in a search of 16,000 nodes, and
    /// one more each time that the budget doubles.
    solver_squares: 9.0 in 6.0..18.0,
}

impl Parameters {
    /// How many actions a node with so many visits must have evaluated before it is searched deeper.
    #[inline(always)]
    pub fn actions_due(&self, shooting: bool, visits: u32) -> usize {
        let (first, rate) = if shooting {
            (self.first_arrows, self.arrow_widening)
        } else {
            (self.first_paths, self.path_widening)
        };
        (first + rate * visits.saturating_sub(1) as f32) as usize
    }

    /// The scale of the gaps between values near this one.
    #[inline(always)]
    pub fn spread_at(&self, value: f32) -> f32 {
        self.spread - value * value
    }
}
