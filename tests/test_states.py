"""`States` against the environment and OpenSpiel."""

import itertools
import pickle

import numpy as np
import pytest
from amazons import Board, IllegalActionError, Positions, States, VectorEnv, arrays
from helpers import assert_same

TINY = "Q3/4/4/3q w"


def random_actions(states, rng):
    return (states.masks() * rng.uniform(0.1, 1, states.masks().shape)).argmax(1)


def wandered(setup, count=60, **variant):
    """In every phase, and some finished."""
    rng, states = np.random.default_rng(0), States(setup, **variant)[np.zeros(count, int)]
    for row in range(count):
        states[row:] = states[row:].step(random_actions(states[row:], rng))[0]
    return states


@pytest.mark.parametrize("setup", ["standard", "6x6", "Q6/7/6q w"])
@pytest.mark.parametrize(("misere", "teams"), [*itertools.product([False, True], repeat=2)])
def test_states_equal_an_environment_step_for_step(setup, misere, teams):
    setup = setup.replace("Q6/7/6q", "Q5T/7/t5q") if teams else setup
    territory = [False, True, "lookahead"][misere + teams]
    options = {"misere": misere, "teams": teams, "territory": territory}
    envs, ends = VectorEnv(9, setup, autoreset_mode="NextStep", **options), 0
    obs, info = envs.reset(seed=0)
    states, over = envs.states, np.zeros(9, bool)
    for _ in range(300):
        assert_same(states.observations(territory), obs)
        assert_same(states.masks(), info["action_mask"] * ~over[:, None])
        for name in "player", "phase":
            assert_same(getattr(states, name)[~over], info[name][~over])
        was_over, actions = over, envs.sample_actions()
        obs, reward, over, _, info = envs.step(actions)
        states, ours, discount = states.step(actions)
        assert_same([ours, discount], [reward, info["discount"] * ~was_over])
        assert_same(states.winner[~was_over], info["winner"][~was_over])
        states[was_over], ends = envs.states[was_over], ends + over.sum()
        assert states == envs.states
    assert ends >= 9


def test_states_equal_openspiel():
    pyspiel, rng = pytest.importorskip("pyspiel"), np.random.default_rng(0)
    game = pyspiel.load_game("amazons", {"board_size": 10})
    for _ in range(5):
        theirs, ours = game.new_initial_state(), States("standard")
        while not theirs.is_terminal():
            assert np.flatnonzero(ours.masks()).tolist() == sorted(theirs.legal_actions())
            assert ours.player == (actor := theirs.current_player())
            theirs.apply_action(int((action := random_actions(ours, rng))[0]))
            ours, reward, _ = ours.step(action)
            assert reward == theirs.returns()[actor]
        assert theirs.returns()[ours.winner[0]] == 1


def test_observations_come_in_the_environments_forms():
    states = wandered("6x6")
    plain = states.observations(True)
    assert_same(arrays.unpack(states.observations(True, packed=True), (6, 6)), plain)
    assert_same(floats := states.observations(True, np.float32), plain)
    assert floats.dtype == np.float32


@pytest.mark.parametrize("index", [3, -1, slice(9, 2, -2), [4, 4, -2], np.arange(60) % 7 == 0, []])
def test_indices_mean_what_they_do_in_numpy(index):
    states = wandered("8x8")
    words = states.to_array()
    assert_same(states[index].to_array(), words[index].reshape(-1, words.shape[1]))
    words[index] = words[20]
    states[index] = states[np.full(len(states[index]), 20)]
    assert_same(states.to_array(), words)


def test_states_survive_arrays_pickles_and_joins():
    states = wandered("6x6", 80, misere=True, teams=True)
    assert {*states.phase} == {0, 1, 2}
    assert (states.winner >= 0).any()
    assert States.from_array(states.to_array(), Board("6x6", misere=True, teams=True)) == states
    assert pickle.loads(pickle.dumps(states)) == States([states[:9], states[9:]]) == states


def test_keys_tell_states_apart_and_can_ignore_symmetries():
    states = wandered("standard")
    assert len({*states.keys()}) == len(np.unique(states.to_array(), axis=0))
    pair = States([TINY, "3Q/4/4/q3 w"]).step([0, 3])[0].step([1, 2])[0]
    assert (len({*pair.keys()}), len({*pair.keys(symmetric=True)})) == (2, 1)


def test_distances_are_those_of_the_board():
    board = Board("Q1*1/2*1/***1/3q w")
    found, territory = States(Positions(board)).distances()[0], board.territory()
    assert_same([found[:, 0], found[:, 1]], [territory.queen_distance, territory.king_distance])


@pytest.mark.parametrize(
    ("misuse", "error", "cause"),
    [
        (lambda s: s[3], IndexError, "3"),
        (lambda s: s.__setitem__([0, 3], s[:2].step([0, 0])[0]), IndexError, "3"),
        (lambda s: s.__setitem__(0, States("6x6")), ValueError, "6x6"),
        (lambda s: s.__setitem__(0, States(TINY, misere=True)), ValueError, "mis"),
        (lambda s: s.__setitem__([0, 1, 2], s[:2]), ValueError, "2"),
        (lambda s: s.step([0, 0, 5]), IllegalActionError, "row 2"),
        (lambda s: s.step([0, 0]), ValueError, "3"),
        (lambda s: States([s, "6x6"]), ValueError, "6x6"),
        (lambda s: States.from_array(s.to_array() * 1.0, TINY), ValueError, "uint32"),
        (lambda s: States.from_array(~s.to_array(), TINY), ValueError, "row 0"),
    ],
)
def test_bad_input_changes_nothing(misuse, error, cause):
    with pytest.raises(error, match=cause):
        misuse(states := States([TINY] * 3))
    assert states == States([TINY] * 3)


def test_a_row_with_any_bit_changed_is_refused_or_plays_to_its_end():
    rng, accepted = np.random.default_rng(0), []
    for words in wandered("6x6", 80).to_array()[[0, 1, 2, 30, 31, 32, 79]]:
        for word, bit in itertools.product(range(len(words)), range(32)):
            (changed := words.copy())[word] ^= np.uint32(1 << bit)
            try:
                accepted.append(States.from_array(changed[None], "6x6"))
            except ValueError:
                continue
    states = States(accepted)
    assert 100 < len(states) < 1000
    for _ in range(3 * 36):
        assert_same(states.masks().any(1), states.winner < 0)
        states = states.step(random_actions(states, rng))[0]
    assert (states.winner >= 0).all()
