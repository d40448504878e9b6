"""What a seed gives: whole runs, replays, observed events, stepped games and environments."""

import dataclasses
import importlib
import pickle

import numpy as np

import simulator
from tests import released
from tests.released import digest, printed

NEW_RULES = (
    "jokers=2 without=4+5 starter=face_up swap_seen=false low_on_any=true low_strict=true burn_up_to=9 reverse=J "
    "again=2 stock_try=true face_up_pickup=true hand_with_face_up=true wild=2+5 jokers=1,attack=joker "
    "skip=8,skip_each=true starter=lowest,opening=free starter=lowest,starter_tie=lot "
    "glass=8,four_burns=true,four_through_glass=true"
)
# Between them, these reach every bundled network.
NETWORK_TABLES = {
    "shiesta": (
        "--players 2",
        "--players 3",
        "--players 4",
        "--players 6 --decks 2",
        "--players 3 --rule equal=true",
        "--players 4 --preset shithead",
    ),
    "abroasta": ("--players 4", "--players 3 --decks 2", "--players 5", "--players 4 --rule leftover=aside"),
}
MOVE_FIELDS = {
    "shiesta": ("turn", "face_up", "face_down", "pile_size"),
    "abroasta": ("round", "seconds"),
}
# The game and the keywords of a table, for the parts that are called from Python.
TABLES = {
    "shiesta": ("shiesta", {"players": 3}),
    "shiesta jokers": ("shiesta", {"players": 4, "preset": "jokers"}),
    "shiesta vandtia": ("shiesta", {"players": 2, "decks": 2, "preset": "vandtia"}),
    "abroasta": ("abroasta", {"players": 3, "rules": {"target": 15}}),
}
MOST_STEPS = 150


def runs():
    """Return commands that seat the strategies of version 1.1 under each of its networks, presets and rules."""
    commands = []
    for game, tables in NETWORK_TABLES.items():
        games = 100 if game == "shiesta" else 12
        commands += [f"{game} -s master -s veteran -s tactician {each} --games {games}" for each in tables[1:]]
        commands += [f"{game} -s master -s veteran {tables[0]} --games {games}", f"{game} -s master --games 6"]
        commands += [f"{game} -s veteran:ignore={tip} -s lowest --games {games}" for tip in tips(game)]
    commands += [f"shiesta -s planner:rollouts=4 -s saver {each} --games 2" for each in NETWORK_TABLES["shiesta"]]
    commands += [
        "shiesta -s planner -s master --players 3 --games 1",
        "shiesta -s planner:goal=survive,rollouts=4,turns=2 -s saver --players 3 --games 2",
        "shiesta -s search:rollouts=4,goal=survive -s saver --players 3 --preset jokers --games 4",
        "shiesta -s master:goal=survive -s saver --players 3 --games 100",
        "shiesta -s master:goal=win -s saver --players 3 --preset karma --games 100",
        "abroasta -s master:reaction=0.4,eye=1 -s veteran:eye=0.3 --games 12",
    ]
    mixed = "shiesta -s master -s veteran -s tactician -s random"
    everyone = f"{mixed} -s saver -s lowest -s highest -s priority"
    commands += [f"{everyone} --preset {name} --games 100" for name in released.catalogue("shiesta")["presets"]]
    commands += [f"{mixed} --rule {rules.replace(',', ' --rule ')} --games 100" for rules in NEW_RULES.split()]
    return [f"run {command}" for command in commands]


def tips(game):
    strategies = {each["name"]: each for each in printed(f"strategies {game}")["strategies"]}
    (ignore,) = (each for each in strategies["veteran"]["parameters"] if each["name"] == "ignore")
    return [word for word in ignore["allowed"].split(" or ") if word != ignore["default"]]


def totals(command):
    """Return seed 1's totals for a `run`, with the mean count of each event in a game and for each entrant."""
    document = printed(f"{command} --events --seed 1 --workers 1 --no-save")
    counted = [document, *document["entrants"]]
    events = {name: digest([rounded(each["events"][name]["mean"]) for each in counted]) for name in document["events"]}
    return {"totals": released.totals(command)[0], "events": events}


def rounded(value):
    return round(value, 6) if isinstance(value, float) else value


def plain(value):
    """Return a move or an event as a list of numbers."""
    return [int(each) for each in (dataclasses.astuple(value) if dataclasses.is_dataclass(value) else [value])]


def story(moves, game):
    """Return the number of moves, and a digest of each of their fields but the wording."""
    names = ("seat", "event", "when", "cards", "hand", *MOVE_FIELDS.get(game, ()))
    return {"moves": len(moves)} | {name: digest([rounded(move.get(name)) for move in moves]) for name in names}


def replayed(command):
    document = printed(f"replay {command}")
    outcome = {name: document[name] for name in ("deal", "scores", "length", "winners", "losers") if name in document}
    return outcome | story(document["moves"], document["game"])


def observed(table):
    """Return a digest of the events that a class bot is told in one game."""
    game, options = TABLES[table]
    package, told = importlib.import_module(f"simulator.games.{game}"), []

    @package.strategy
    class Listener:
        def observe(self, view, event):
            told.append([view.seat, *plain(event)])

        def __call__(self, view):
            return package.built_in.lowest(view)

    simulator.replay(game, [Listener, "random"], seed=1, quiet=True, **options)
    return [len(told), digest(told)]


def stepped(game, options, strategy):
    """Return digests of what `new_game` shows while a strategy plays, with every third move taken from the list."""
    state = simulator.new_game(game, seed=1, deal=3, **options)
    events, decisions, guessed = list(state.events), [], []
    for step in range(MOST_STEPS):
        if state.is_over:
            break
        legal = state.legal_moves()
        move = state.ask(strategy) if step % 3 else legal[step % len(legal)]
        decisions.append([state.seat, state.decision, [plain(each) for each in legal], plain(move)])
        if step % 25 == 0:
            guess = state.determinize(state.seat, step)
            guessed += guess.apply(move) + ([] if guess.is_over else guess.apply(guess.legal_moves()[0]))
            state = pickle.loads(pickle.dumps(state.copy()))
        events += state.apply(move)
    return {
        "decisions": [len(decisions), digest(decisions)],
        "events": story(events, game),
        "guessed": story(guessed, game),
        "outcome": [state.is_over, state.scores, state.winners, state.losers, state.length],
    }


def imagined(table):
    """Return a digest of all that the members of a `World` give in some imagined games."""
    game, options = TABLES[table]
    package, shown = importlib.import_module(f"simulator.games.{game}"), []
    state, policy = simulator.new_game(game, seed=1, **options), package.built_in.lowest
    for guess in range(2):
        for _ in range(8):
            state.apply(state.ask("lowest"))
        world = package.imagine(state.view, guess)
        world.apply(state.ask("lowest"))
        shown.append([world.seat, world.decision, world.is_over, package.observation(world.look()).tolist()])
        world = world.copy()
        world.play_on(policy)
        shown.append([[world.length, world.win(seat), world.loss(seat), world.score(seat)] for seat in range(2)])
    return digest(shown)


def pick(mask, step):
    legal = np.flatnonzero(mask)
    return int(legal[-1 - step * step % 7 % len(legal)])


def environment(game, options, strategy):
    """Return digests of the observations, masks, action numbers and rewards of one game in `env`."""
    env, seen = simulator.env(game, **options), []
    env.reset(seed=1)
    env.reset()
    for step, agent in enumerate(env.agent_iter(2 * MOST_STEPS)):
        shown, reward, terminated, truncated, _ = env.last()
        action = None
        if not (terminated or truncated):
            action = env.action_of(env.game_state.ask(strategy)) if step % 5 else pick(shown["action_mask"], step)
        onlooker = env.observe("player_0")["observation"].tolist()
        arrays = [shown[name].tolist() for name in ("observation", "action_mask")]
        seen.append([agent, *arrays, onlooker, action, float(reward), terminated, truncated])
        env.step(action)
    spaces = env.observation_space("player_0")
    return {
        "agents": env.possible_agents,
        "actions": int(env.action_space("player_0").n),
        "spaces": {name: [list(spaces[name].shape), str(spaces[name].dtype)] for name in spaces},
        "steps": [len(seen), digest(seen)],
        "rewards": [each[5] for each in seen if each[6]],
    }


def vector_environment(game, options, by):
    """Return a digest of each array of `vector_env` over some steps, in which no game reaches its limit."""
    env = simulator.vector_env(game, 4, by=by, **options)
    batches = [env.reset(1)]
    for step in range(4 * MOST_STEPS):
        seats, observations, masks, rewards, done = batches[-1]  # noqa: RUF059 - callers unpack exactly five
        batches.append(env.step(np.array([pick(mask, step) for mask in masks])))
    found = {"deals": env.deals.tolist(), "sizes": [env.size, env.players, env.observation_size, env.actions, env.seed]}
    for name in ("seats", "observations", "masks", "rewards", "done"):
        array = np.array([getattr(batch, name) for batch in batches])
        found[name] = [str(array.dtype), list(array.shape), digest(array.tobytes().hex())]
    return found


def positions():
    """Return the observations of positions that are written by hand."""
    from simulator.games import abroasta, shiesta

    others = [shiesta.Holding("6 J Q", seen="J Q"), shiesta.Holding("?2", face_up="4", face_down="3 7")]
    views = {
        "lay": (shiesta, shiesta.position("4 9 9 K", pile="5 8", face_up="2 A", others=others, stock="?3", seed=1)),
        "joker": (shiesta, shiesta.position("X 4", pile="K", gone="5 5", clockwise=False, preset="jokers", seed=1)),
        "reach": (abroasta, abroasta.position("AD 4C 6 K", piles=[("S", 5)], others=["2 9", "6 6 J"], seed=1)),
        "slap": (abroasta, abroasta.slap_position([12, 3.5, 7])),
    }
    return {
        name: [digest(package.observation(view).tolist()), np.flatnonzero(package.action_mask(view)).tolist()]
        for name, (package, view) in views.items()
    }


# For each part of a record, the function that gives an entry from its name.
PARTS = {
    "totals": totals,
    "stories": replayed,
    "observed": observed,
    "stepped": lambda table: stepped(*TABLES[table], "veteran"),
    "imagined": imagined,
    "environment": lambda table: environment(*TABLES[table], "veteran"),
    "vector_environment": lambda table: vector_environment(*TABLES[table], "loss" if " " in table else "win"),
    "positions": lambda name: positions()[name],
}


def entries():
    """Return the names of the entries to record in each of PARTS."""
    stories = [f"shiesta -s master -s random --players 3 --preset {name}" for name in ("classic", "vandtia", "jokers")]
    stories += ["shiesta -s planner:rollouts=4 -s veteran --game 2", "abroasta -s master -s veteran --deal 5"]
    own = {"totals": runs(), "stories": [f"{each} --seed 1" for each in stories], "positions": list(positions())}
    return {part: own.get(part, list(TABLES)) for part in PARTS}
