"""One record's candidates, with the terms that add up to their scores."""

from dataclasses import dataclass, field, replace

import numpy as np

from linkwright.core.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Terms:
    """Every array has a value for each of the `rows`.

    Args:
        labels: The name of each row that was compared, if any was.
        base: The log-odds before any evidence.
        by_name: What the record's name or id adds.
        by_property: What each of its properties adds.
    """

    rows: Ints
    labels: list[str | None]
    base: float = 0.0
    by_name: dict[str, Floats] = field(default_factory=dict)
    by_property: dict[str, Floats] = field(default_factory=dict)

    def scores(self) -> Floats:
        """Return each row's log-odds against the record having no partner."""
        terms = [*self.by_name.values(), *self.by_property.values()]
        return sum(terms, np.full(len(self.rows), self.base))

    def take(self, which: Ints | Mask) -> "Terms":
        """Keep some of the rows."""
        return replace(
            self,
            rows=self.rows[which],
            labels=np.array(self.labels, object)[which].tolist(),
            by_name={name: values[which] for name, values in self.by_name.items()},
            by_property={name: values[which] for name, values in self.by_property.items()},
        )
