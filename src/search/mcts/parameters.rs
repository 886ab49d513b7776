//! The constants of the search, for values from −1 to 1.

// Gumbel's root, with the values of Danihelka and others (2022).

/// The most actions that sequential halving considers.
pub const CONSIDERED: usize = 16;
/// σ(q) = (`C_VISIT` + the most visits of any action) × `C_SCALE` × q.
pub const C_VISIT: f32 = 50.0;
pub const C_SCALE: f32 = 0.1;

// PUCT.

/// AlphaZero's exploration constant.
pub const C_PUCT_SELF_PLAY: f32 = 1.25;
/// Tuned on games at 100 and 400 simulations. Values differ less here than in chess or Go.
pub const C_PUCT_PLAY: f32 = 0.6;
/// First-play urgency, as in KataGo: an unvisited action is worth its node's mean, less this times
/// the square root of the prior mass that has been visited.
pub const FPU_REDUCTION: f32 = 0.2;
/// The weight of the Dirichlet noise at the root, and the sum of its α over the legal actions.
pub const DIRICHLET_WEIGHT: f32 = 0.25;
pub const DIRICHLET_TOTAL_ALPHA: f32 = 10.0;

// Self-play.

/// Once a game is decided, the lead in squares makes up this fraction of a proven value. Otherwise
/// all moves would tie, and a network would learn to waste its squares.
pub const MARGIN_WEIGHT: f32 = 0.1;

// Play.

/// The fractions of the budget at which the search commits to the amazon, the destination and the
/// arrow. Committing early gives the arrow a search of its own.
pub const COMMIT_AT: [f32; 3] = [0.9, 0.95, 1.0];
/// A batch has one leaf for every so many visits so far, since larger ones search worse.
pub const VISITS_PER_LEAF: u64 = 8;
/// A search ends when its tree is this large.
pub const MOST_BYTES: usize = 256 << 20;
/// The solver gets this fraction of the time and at most so many nodes, in positions whose shared
/// regions have at most so many empty squares.
pub const SOLVER_TIME: f32 = 0.1;
pub const SOLVER_NODES: u64 = 200_000;
pub const SOLVER_SQUARES: f32 = 14.0;
