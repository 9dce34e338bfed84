"""Ready-made languages, which a problem may name among its relations."""

from collections.abc import Iterable

LANGUAGES = {
    "comparisons": ("a == b", "a != b", "a < b", "a > b", "a >= b", "a <= b"),
    "distances": tuple(f"abs(a - b) {sign} {gap}" for gap in (1, 2, 3) for sign in ("==", "!=", ">")),
    "arithmetic": ("a + 1 == b", "a + b == c", "a + b != c", "a + b <= c", "a * b == c"),
}


def expanded(language: Iterable[str] | str) -> list[str]:
    entries = [language] if isinstance(language, str) else language
    return [text for entry in entries for text in LANGUAGES.get(entry.strip().lower(), [entry])]
