"""Random mixtures of all of Shiesta's rules."""

from hypothesis import strategies as st

from simulator.games.shiesta.rules import OPTIONS
from simulator.inputs.options import Choice, Flag

SUITED = [*"23456789", "10", *"JQKA"]
FREE_ROLES = ["wild", "attack", "burn", "glass"]
ROLES = [*FREE_ROLES, "low", "skip"]


def mixture(random):
    """Rules that do not conflict, though a table may be too large for them."""

    def some(ranks, share):
        return [rank for rank in ranks if random.random() < share]

    plain = random.choice([2, 8, 8, 20])
    role_of = {rank: random.choice(ROLES + [None] * plain) for rank in SUITED}
    role_of["joker"] = random.choice([None, *FREE_ROLES])
    ranks = {role: [rank for rank in role_of if role_of[rank] == role] for role in ROLES}
    ranks["reverse"] = some(role_of, 0.15)
    ranks["again"] = some([rank for rank in role_of if role_of[rank] != "skip"], 0.15)
    ranks["without"] = random.sample(SUITED, random.choice([0, 0, 0, 1, 3, 7, 11]))
    rules = {name: "+".join(named) or "none" for name, named in ranks.items()}
    for name, option in OPTIONS.items():
        if isinstance(option, Flag | Choice):
            rules[name] = random.choice([False, True] if isinstance(option, Flag) else list(option.words))
    rules |= {
        "hand_size": random.randint(1, 7),
        "table_size": random.randint(0, 4),
        "jokers": random.randint(0, 4),
        "burn_up_to": random.choice(["A", random.choice(SUITED)]),
        "max_turns": 150,
    }
    assert rules.keys() == OPTIONS.keys()
    return {name: option.read(name, rules[name]) for name, option in OPTIONS.items()}


mixtures = st.randoms(use_true_random=True).map(mixture)
