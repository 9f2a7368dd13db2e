"""Small phrases that messages and screens share."""

from collections.abc import Iterable

PLACE_WORDS = {"first": "dyn_ptr first", "last": "dyn_ptr last", "none": "no dyn_ptr"}


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(words: Iterable[object], conjunction: str = "and") -> str:
    *most, last = map(str, words)
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def nearest(word: str, known: Iterable[str], most: int = 1) -> list[str]:
    import difflib

    by_lower_case = {name.lower(): name for name in known}
    return [by_lower_case[name] for name in difflib.get_close_matches(word.lower(), by_lower_case, most, cutoff=0.5)]


def offer(word: str, known: Iterable[str], most: int = 1) -> str:
    """A question that offers the known words nearest to a mistyped one; empty if none is near."""
    words = nearest(word, known, most)
    return f"; did you mean {listed(map(repr, words), 'or')}?" if words else ""


def printable(text: str) -> str:
    """Control characters become visible escapes, so that a name cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def known(value: object) -> str:
    return "?" if value is None else str(value)
