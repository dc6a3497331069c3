"""Decision regions on a plane: two features, or two scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gclass.analysis.features.selection import feature_label
from gclass.analysis.settings import Settings
from gclass.analysis.training import Pair, Study, labels_of
from gclass.dataset import Dataset
from gclass.errors import InputError
from gclass.evaluate.outcome import Validation
from gclass.rules import class_moments, fit_rules, mean_test, vote
from gclass.types import Bools, Floats, Ints

_CELLS = 220
_MOST_CHOICES = 60
_MOST_FOR_VARIATION = 1000


@dataclass(frozen=True)
class Candidates:
    """Features to draw, strongest first: the `selected` ones, then the nearest misses.

    For a rule that selects nothing itself, the strongest few stand for those.
    """

    features: Ints
    selected: int

    @property
    def choices(self) -> list[int]:
        return self.features[: max(min(self.selected, _MOST_CHOICES), 10)].tolist()

    @property
    def used(self) -> Ints:
        return self.features[: max(self.selected, 2)]


@dataclass(frozen=True)
class Regions:
    """Curves as points (m, 2) on a plane, over a grid (y, x) of the class that wins there.

    `rows` are the curves' row numbers in the study. `winner` holds class codes, and −1 where no
    rule decides. `margin` is each curve's held-out score from the whole rule against its closest
    rival here; NaN where its fold had no rule. A curve that is `guessed` is not `wrong`.
    """

    data: Dataset
    titles: tuple[str, str]
    about: str
    codes: Ints
    rows: Ints
    points: Floats
    margin: Floats
    wrong: Bools
    guessed: Bools
    x: Floats
    y: Floats
    winner: Ints

    def table(self) -> pd.DataFrame:
        """The plane's curves, those whose held-out score is nearest to the boundary first."""
        table = pd.DataFrame(
            {
                "ID": self.data.ids[self.rows],
                "Class": labels_of(self.data)[self.rows],
                "Held-out margin": self.margin,
                "Held-out call": np.select([self.wrong, self.guessed], ["wrong", "guess"], "right"),
                "Across": self.points[:, 0],
                "Upward": self.points[:, 1],
            }
        )
        return table.sort_values("Held-out margin", key=abs, kind="stable")


def candidates(study: Study, pair: Pair | None, settings: Settings) -> Candidates:
    """Rank the features for a pair, or for all classes (None) by the pairs that select them."""
    codes = _codes(study, pair)
    lines = codes[vote.class_pairs(len(codes))]
    strength = np.zeros(study.basis.size)
    for chunk in np.array_split(lines, -(-len(lines) // 16)):
        test = mean_test(study.moments[chunk[:, 0]], study.moments[chunk[:, 1]], settings.variant)
        strength += np.sum(np.abs(test.statistic) * test.tested, axis=0)
    if settings.traits.has_level:
        level = np.array([settings.fdr])
        rules = fit_rules(study.moments, lines, level, settings.quadratic, settings.variant)
        chosen = np.bincount(rules.feature, minlength=study.basis.size) > 0
    else:
        chosen = (np.argsort(np.argsort(-strength)) < _MOST_CHOICES) & (strength > 0)
    order = np.lexsort((-strength, ~chosen))
    order = order[(chosen | (strength > 0))[order]]
    if len(order) < 2:
        raise InputError(
            "A plane needs two features that vary within the classes, and these data have "
            f"{len(order)}. Check the Data page for constant or duplicate curves."
        )
    return Candidates(order, int(chosen.sum()))


def feature_regions(
    study: Study,
    pair: Pair | None,
    validation: Validation,
    features: tuple[int, int],
    quadratic: bool,
) -> Regions:
    """The regions of the Gaussian rule that sees only two features."""
    rows = _rows(study, pair)
    titles = feature_label(study, features[0]), feature_label(study, features[1])
    about = (
        f"The regions are those of a {_shape(quadratic)} Gaussian rule on these two features alone."
    )
    points = study.features[np.ix_(rows, np.array(features))]
    return _fitted_regions(study, pair, validation, points, titles, about, quadratic)


def score_regions(
    study: Study, pair: Pair | None, validation: Validation, used: Ints, quadratic: bool
) -> Regions:
    """A pair's held-out score against its main variation, or all classes' two canonical scores."""
    codes, rows = _codes(study, pair), _rows(study, pair)
    moments = study.moments[codes]
    centre, spread = moments.mean.mean(axis=0)[used], np.sqrt(moments.variance.mean(axis=0)[used])
    standard = (study.features[np.ix_(rows, used)] - centre) / spread
    means = (moments.mean[:, used] - centre) / spread
    if len(codes) > 2:
        directions = np.linalg.svd(means, full_matrices=False)[2][:2]
        about = (
            "The axes are the combinations of features that spread these curves' class means "
            f"most, which flatters them. The regions are those of a {_shape(quadratic)} Gaussian "
            "rule on these two scores alone."
        )
        titles = "First discriminant score", "Second discriminant score"
        points = standard @ directions.T
        return _fitted_regions(study, pair, validation, points, titles, about, quadratic)

    is_second = study.codes[rows] == codes[1]
    verdicts = _verdicts(validation, codes, rows)
    score = np.nan_to_num(np.where(is_second, 1, -1) * verdicts[0])
    points = np.column_stack([score, standard @ _main_variation(standard - means[is_second * 1])])
    x, y = _grid(np.vstack([points, [0, 0]]))
    winner = np.tile(np.where(x >= 0, codes[1], codes[0]), (len(y), 1))
    about = (
        "Across is the whole rule's held-out score, so the boundary at 0 is exact. Upward is the "
        "main variation within the classes, which decides nothing."
    )
    titles = "Held-out discriminant score", "Main variation within classes"
    return Regions(study.data, titles, about, codes, rows, points, *verdicts, x, y, winner)


def _fitted_regions(
    study: Study,
    pair: Pair | None,
    validation: Validation,
    points: Floats,
    titles: tuple[str, str],
    about: str,
    quadratic: bool,
) -> Regions:
    codes, rows = _codes(study, pair), _rows(study, pair)
    present, local = np.unique(study.codes[rows], return_inverse=True)
    moments = class_moments(points, local, study.sample[rows], deviations=True)
    rules = fit_rules(moments, vote.class_pairs(len(present)), np.ones(1), quadratic, "robust")
    separated = rules.total() > 0
    x, y = _grid(points, max(60, min(_CELLS, 4000 // len(present))))
    winner = np.full((len(y), len(x)), -1)
    if separated.any():
        for band in np.array_split(np.arange(len(y)), len(present)):
            cells = np.stack(np.meshgrid(x, y[band]), axis=-1).reshape(-1, 2)
            table = vote.pairwise_scores(rules.scores(cells)[:, 0], separated, len(present))
            winner[band] = present[vote.class_scores(table).argmax(axis=0)].reshape(len(band), -1)
    verdicts = _verdicts(validation, codes, rows)
    return Regions(study.data, titles, about, codes, rows, points, *verdicts, x, y, winner)


def _codes(study: Study, pair: Pair | None) -> Ints:
    return np.arange(len(study.data.classes)) if pair is None else study.pair_codes(pair)


def _rows(study: Study, pair: Pair | None) -> Ints:
    return np.flatnonzero(np.isin(study.codes, _codes(study, pair)))


def _shape(quadratic: bool) -> str:
    return "quadratic" if quadratic else "linear"


def _verdicts(validation: Validation, codes: Ints, rows: Ints) -> tuple[Floats, Bools, Bools]:
    """Each curve's held-out margin over its closest rival among `codes`; the wrong; the guessed."""
    truth = validation.truth[rows]
    rivals = np.where(codes == truth[:, None], np.nan, validation.margins[np.ix_(rows, codes)])
    margin = np.fmin.reduce(rivals, axis=1)
    error = validation.wrong[rows] if len(codes) > 2 else (1 - np.sign(np.nan_to_num(margin))) / 2
    return margin, error == 1, (error > 0) & (error < 1)


def _grid(points: Floats, cells: int = _CELLS) -> Floats:
    low, high = points.min(axis=0), points.max(axis=0)
    margin = np.where(high > low, 0.06 * (high - low), 1)
    return np.linspace(low - margin, high + margin, cells).T


def _main_variation(residuals: Floats) -> Floats:
    """The first principal direction, by power iteration on evenly spaced rows."""
    rows = residuals[:: -(-len(residuals) // _MOST_FOR_VARIATION)]
    direction = np.ones(rows.shape[1])
    for _ in range(20):
        direction = rows.T @ (rows @ direction)
        direction /= np.linalg.norm(direction) or 1
    return direction
