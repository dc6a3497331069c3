"""Curves before the preparation that would colour their noise, and the way on from there."""

from dataclasses import dataclass, replace
from typing import Self

from gclass.dataset import Dataset
from gclass.prepare import Preparation
from gclass.prepare.learning import Learned
from gclass.types import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class AsRead:
    """Curves that have only been phased.

    Attributes
    ----------
    whole : (n, q) on `axis`.
    used : (q,) the points that the preparation keeps. What is cut out may hold anything.
    rest : the preparation that is still to come.
    """

    whole: Floats
    axis: Floats
    feature_names: tuple[str, ...] | None
    used: Bools
    rest: Preparation

    @classmethod
    def of(cls, data: Dataset, preparation: Preparation) -> Self:
        """From unprepared curves."""
        phasing = Preparation(
            phase0=preparation.phase0, phase1=preparation.phase1, magnitude=preparation.magnitude
        )
        if phasing != Preparation():
            data = phasing.apply(data)
        rest = replace(preparation, phase0=0.0, phase1=0.0, magnitude=False)
        return cls(data.values, data.axis, data.feature_names, preparation.keeps(data.axis), rest)

    @property
    def values(self) -> Floats:
        """(n, p) at the points in use."""
        return self.whole if self.used.all() else self.whole[:, self.used]

    def take(self, rows: Ints) -> Self:
        return replace(self, whole=self.whole[rows])

    def holding(self, values: Floats) -> Self:
        """These curves with other `values`."""
        whole = self.whole.copy()
        whole[:, self.used] = values
        return replace(self, whole=whole)

    def prepared(self, learned: Learned) -> Floats:
        """The values after the rest of the preparation."""
        data = Dataset(self.whole, self.axis, feature_names=self.feature_names)
        return self.rest.apply(data, learned=learned).values
