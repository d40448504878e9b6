"""One table's rules, as a text that a group could play by."""

from simulator.games.abroasta.ranks import Suit
from simulator.games.game import TableConfig
from simulator.inputs.text import counted


def rules_text(config: TableConfig) -> str:
    """Return a table's rules as paragraphs."""
    players, rules, cards = config.players, config.rules, 52 * config.decks
    share, odd = divmod(cards, players)
    if not odd:
        rest = ""
    elif rules["leftover"] == "aside":
        rest = f" Set the rest aside: {counted(odd, 'card')}."
    else:
        rest = f" The first {f'{odd} seats dealt get' if odd > 1 else 'seat dealt gets'} one more."
    places = {suit.name.lower(): len(range(suit, players, len(Suit))) for suit in Suit}
    blocked = " If nobody can, the race ends without a finisher." if odd and rules["leftover"] == "aside" else ""
    penalty = f", plus {rules['penalty']:,} for each 4 of clubs still in your hand" if rules["penalty"] else ""
    paragraphs = [
        f"Deal. {players} players use {counted(config.decks, 'deck')}. Deal {share} cards to each.{rest} "
        "The first round's deal starts at seat 1, and each later one a seat further on.",
        "Places. There is a starter place for each player: "
        f"{', '.join(f'{count} for {suit}' for suit, count in places.items() if count)}.",
        "Race. There are no turns: all lay single cards as fast as they like. An ace starts a pile on a free place of "
        "its suit. Any card goes on a pile whose top is one rank lower, whatever the suits. An ace goes on a king only "
        "if its suit has no free place. A card that comes too late stays in your hand. If all wait, one who can lay is "
        f"drawn by lot, and must.{blocked} The first with an empty hand is the finisher, and ends the race.",
        "Slap. A place still free counts as a pile of one card. The finisher chooses a pile first. Then all the others "
        "slap at once, and the first hand on a pile takes it. Whoever is too late tries again.",
        f"Score. You score the cards in your pile{penalty}. The game ends after the round in which a total reaches "
        f"{rules['target']:,}. The lowest total wins, and the highest loses.",
    ]
    return "\n\n".join(paragraphs)
