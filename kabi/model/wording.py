"""Small phrases that messages and screens share."""

from collections.abc import Iterable, Sequence

PLACE_WORDS = {"first": "dyn_ptr first", "last": "dyn_ptr last", "none": "no dyn_ptr"}


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: "1 kernel", "1,200 kernels"."""
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def listed(words: Iterable[object], conjunction: str = "and") -> str:
    """One or more words as a phrase: "a, b and c"."""
    *most, last = map(str, words)
    if not most:
        return last
    return f"{', '.join(most)} {conjunction} {last}"


def numbered(noun: str, numbers: Sequence[int]) -> str:
    """One or more things by their numbers: "argument 2", "arguments 0 and 1"."""
    return f"{noun} {numbers[0]}" if len(numbers) == 1 else f"{noun}s {listed(numbers)}"


def nearest(word: str, known: Iterable[str], most: int = 1) -> list[str]:
    """The known words that are most like `word`, whatever their case."""
    import difflib

    by_lower_case = {name.lower(): name for name in known}
    matches = difflib.get_close_matches(word.lower(), by_lower_case, most, cutoff=0.5)
    return [by_lower_case[name] for name in matches]


def offer(word: str, known: Iterable[str], most: int = 1) -> str:
    """A question that offers the known words nearest to a mistyped one; empty if none is near."""
    words = nearest(word, known, most)
    if not words:
        return ""
    return f"; did you mean {listed(map(repr, words), 'or')}?"


def listed_at_most(names: Sequence[str], most: int) -> str:
    """Lists the first few names, and counts the others."""
    others = [f"{len(names) - most:,} more"] if len(names) > most else []
    return listed([*names[:most], *others])


def printable(text: str) -> str:
    """The text with its control characters as visible escapes, so that a name cannot drive the terminal."""
    # GitHub's runner obeys "##[command]" anywhere in a line of a job's output.
    text = text.replace("##[", "##\\x5b")
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def known(value: object) -> str:
    """The value as text, or a question mark for None."""
    return "?" if value is None else str(value)
