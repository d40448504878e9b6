"""Fonts for names that matplotlib's own cannot draw, such as Chinese ones."""

import contextlib
import functools
import warnings

from matplotlib import font_manager, rcParams


class MissingFont(UserWarning):
    """No installed font has some character of a name."""


@functools.cache
def _characters_in(path: str) -> frozenset[int]:
    try:
        return frozenset(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):  # it has been removed, or FreeType cannot scale it
        return frozenset()


@functools.cache
def _installed() -> list[font_manager.FontEntry]:
    """Return the installed fonts. Matplotlib caches its list for good, so any that were installed since are added."""
    fonts = font_manager.fontManager
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in fonts.ttflist}:
        with contextlib.suppress(OSError, RuntimeError):
            fonts.addfont(path)
    return sorted(fonts.ttflist, key=lambda font: (font.style != "normal", font.name))


@functools.cache
def _family_with(character: str) -> str | None:
    """Return the family of a font that has this character: "" for the usual font, and None if none has it."""
    if character.isascii() or ord(character) in _characters_in(font_manager.findfont(font_manager.FontProperties())):
        return ""
    for font in _installed():
        draws_boxes = font.name.replace(" ", "").startswith("LastResort")
        if not draws_boxes and ord(character) in _characters_in(font.fname):
            return font.name
    return None


def families_for(text: str) -> list[str]:
    """Return the usual font families and then the others that this text needs, or nothing if it needs no other."""
    others = sorted(filter(None, {_family_with(character) for character in text}))
    return [*rcParams["font.family"], *others] if others else []


def drawable(text: str) -> str:
    """Return the text with each character that no font has as its code point, so that names can be told apart."""
    if missing := "".join(dict.fromkeys(each for each in text if _family_with(each) is None)):
        warnings.warn(
            f"No installed font can draw {missing}, so plots show code points instead. Install one that can, such as "
            "Noto Sans CJK for Chinese.",
            MissingFont,
            stacklevel=1,
        )
    return "".join(each.encode("ascii", "backslashreplace").decode() if each in missing else each for each in text)
