"""What was wrong with a cohort's data, by name and count."""

from collections import Counter
from dataclasses import dataclass, field
from math import inf

MOST_UNREAD = 8
MOST_KINDS = 500
"""Beyond this, problems are counted together, so that memory stays bounded."""


class BadCohort(Exception):
    """The data cannot be used at all. The message names the cause and the fix."""


@dataclass
class Problems:
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str], str] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)
    """Columns that no score reads, each with the input that it may stand for."""
    maps: set[str] = field(default_factory=set)
    """The column maps that were used."""
    used: set[str] = field(default_factory=set)
    """Columns that are no inputs but were asked for, as an outcome is."""

    def add(self, name: str, fault: str, example: str = "", count: int = 1) -> None:
        """`name` is a column, input or file. `example` says where to look, such as a row.

        A count of 0 is for what concerns the whole cohort.
        """
        key = name, fault
        if key not in self.counts and len(self.counts) >= MOST_KINDS:
            key = "other", "further problems"
        self.counts[key] += count
        if example:
            self.examples.setdefault(key, example)

    def merge(self, other: "Problems") -> None:
        for key, count in other.counts.items():
            self.add(*key, other.examples.get(key, ""), count)

    def lines(self, examples: bool = True) -> list[str]:
        """The problems that concern the most rows come first.

        An example can identify a patient, so leave them out of anything that is passed on.
        """
        lines = self._unread_lines()
        for key, count in sorted(self.counts.items(), key=lambda i: (-(i[1] or inf), i[0])):
            example = f", such as {self.examples[key]}" if examples and key in self.examples else ""
            lines.append(f"{key[0]}: {key[1]}" + (f" ({count:,}{example})" if count else ""))
        return lines

    def _unread_lines(self) -> list[str]:
        unread = {name: hint for name, hint in self.unread.items() if name not in self.used}
        hinted = [f"{name} (did you mean {hint}?)" for name, hint in unread.items() if hint]
        names = hinted + [name for name, hint in unread.items() if not hint]
        more = f" and {len(names) - MOST_UNREAD} more" if len(names) > MOST_UNREAD else ""
        return [f"no score reads {', '.join(names[:MOST_UNREAD])}{more}"] if names else []
