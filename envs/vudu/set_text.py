"""The cards and numbers of the set in play, for a player."""

from vexzoo.envs.authoring import counted, markdown_table
from vexzoo.envs.vudu.card_set import Burden, CardSet, Edition
from vexzoo.envs.vudu.state import Config


def set_text(config: Config, cards: CardSet) -> str:
    edition = Edition(config, cards)
    return "\n".join([_numbers(cards, edition), _artifacts(edition), _curses(edition)])


def _numbers(cards: CardSet, edition: Edition) -> str:
    rows = [
        ("dice", cards.dice),
        ("faces", ", ".join(cards.faces)),
        ("points to win", cards.goal),
        ("milestones", ", ".join(map(str, cards.milestones)) or "none"),
        ("ingredients of a starting curse", cards.starting_ingredients),
        ("growth of a slip chance per other curse on a body part", f"{cards.slips.crowding:g}"),
        ("the highest slip chance", f"{cards.slips.highest_chance:g}"),
        ("how curses break", ", ".join(f"{s.name}: {s.breaking}" for s in edition.schools)),
    ]
    if any(school.breaking == "stubborn" for school in edition.schools):
        rows.append(('points for a "NO!"', cards.stubborn_points))
    return markdown_table(["what", "in play"], rows)


def _artifacts(edition: Edition) -> str:
    artifacts = zip(edition.artifacts, edition.artifact_copies, strict=True)
    rows = [[each.name, each.effect.name.lower(), copies] for each, copies in artifacts]
    return markdown_table(["artifact", "effect", "copies"], rows)


def _curses(edition: Edition) -> str:
    def row(school: str, burden: Burden, ingredients: str, points: str) -> list[str]:
        slips, parts = f"{burden.slip_chance:g}", ", ".join(burden.body_parts)
        return [school, burden.name, ingredients, points, slips, parts]

    rows = []
    for school in edition.schools:
        for curse in school.curses:
            points = f"{curse.casting_points} / {curse.breaking_points}"
            points += ", every opponent" * curse.every_opponent
            points += f", −{counted(curse.dice_lost, 'die', 'dice')}" if curse.dice_lost else ""
            rows.append(row(school.name, curse, ", ".join(curse.ingredients), points))
    for permanent in edition.permanents:
        rows.append(row("permanent", permanent, "", f"−{permanent.cost}"))
    header = ["school", "curse", "ingredients", "cast / break", "slip", "ties up"]
    return markdown_table(header, rows)
