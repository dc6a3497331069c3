"""A study's held-out curves with noise added: made once, and judged by any rule."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gclass.analysis.noise.as_read import AsRead
from gclass.analysis.noise.trials import NoiseTrials
from gclass.analysis.training import Study, training_set
from gclass.dataset import Dataset
from gclass.errors import SettingError
from gclass.prepare import Preparation, relearned
from gclass.rules.order import canonical_order
from gclass.types import Floats, Ints

_CURVES_PER_LEVEL, _MOST_DRAWS = 200, 3
_MOST_BYTES_KEPT = 2**27


@dataclass(frozen=True, eq=False)
class NoisyCases:
    """Each part is computed on first use. The arguments are as in `noise_tolerance`."""

    data: Dataset
    preparation: Preparation
    kind: str
    noise: Any
    asked_levels: tuple[float, ...]
    _kept: dict[int, Floats] = field(default_factory=dict, repr=False)

    @cached_property
    def levels(self) -> Floats:
        """Ascending from 0."""
        levels = np.union1d(np.asarray(self.asked_levels, dtype=float), [0])
        if not np.all((levels >= 0) & (levels < 1e6)):
            raise SettingError(f"levels must lie between 0 and a million; got {self.asked_levels}.")
        return levels

    @cached_property
    def trials(self) -> NoiseTrials:
        study, rows = self._study, self._order
        return NoiseTrials.without_rules(
            self.as_read, study.data.take(rows), study.codes[rows], study.fold[rows], self.kind
        )

    @cached_property
    def as_read(self) -> AsRead:
        return AsRead.of(self._labelled, self.preparation).take(self._order)

    def folds(self) -> Iterator[tuple[Dataset, Ints, Floats]]:
        """Each fold's training curves, its places among the trials' rows, and their noisy copies.

        The copies are prepared, and (as they are or restored too, levels, draws, curves, points).
        """
        trials, study = self.trials, self._study
        count = int(np.clip(_CURVES_PER_LEVEL // len(trials.rows), 1, _MOST_DRAWS))
        sides = (False, True) if trials.restorer else (False,)
        size = len(sides) * len(self.levels) * count * trials.curves.values.nbytes
        draws = None
        for number, fold in enumerate(trials.folds):
            if (copies := self._kept.get(number)) is None:
                if draws is None:
                    draws = np.array([trials.draw(seed, self.noise) for seed in range(count)])
                added = np.multiply.outer(self.levels, draws[:, fold.places])
                copies = np.array([trials.copies(fold, added, side)[0] for side in sides])
                if size <= _MOST_BYTES_KEPT:
                    self._kept[number] = copies
            known = self._order[study.fold[self._order] != trials.fold[fold.places[0]]]
            yield relearned(study.data.take(known))[0], fold.places, copies

    @cached_property
    def _labelled(self) -> Dataset:
        return training_set(self.data)

    @cached_property
    def _study(self) -> Study:
        return Study(self.preparation.apply(self._labelled), None, repeats=1)

    @cached_property
    def _order(self) -> Ints:
        return canonical_order(self._study.data.values, self._study.codes, self._study.sample)
