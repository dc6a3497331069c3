"""Two features of a class pair: the noise that reaches them, and regions with and without it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gclass.analysis.features.selection import feature_label
from gclass.analysis.noise.estimate import UnitNoise
from gclass.analysis.training import Pair, Study
from gclass.errors import InputError
from gclass.noise import Noise, NoiseModel, ProjectedNoise
from gclass.noise.extent import bounding_box, check_narrower, thinned
from gclass.noise.kernel import deconvolution_kernel, noise_density
from gclass.noise.measured import MeasuredNoise
from gclass.rules import class_moments
from gclass.rules.gaps import fill_gaps, typical_values
from gclass.types import Bools, Floats, Ints, Strings

METHODS = {"deconvolution": "Deconvolution", "mixture": "Gaussian mixture"}
_GRID = 110
_MANY_POINTS = 500
# Noise of this share of a class's deviation is half of its variance.
_ROOMY_SHARE = 0.7
_ROWS_FOR_DEVIATION = 1000
_VALUES_DRAWN = 2_000_000


def point_deviations(study: Study) -> Floats:
    """The (p,) unit of the noise level: the deviation of a point within a class.

    A curve's points share their root mean square. Named features keep their own units.
    """
    by_class = np.argsort(study.codes, kind="stable")
    members = np.split(by_class, np.cumsum(np.bincount(study.codes))[:-1])
    most = max(20, _ROWS_FOR_DEVIATION // len(members))
    rows = np.concatenate([thinned(member, most) for member in members])
    values = study.data.values[rows]
    if not study.data.is_curve:
        values = fill_gaps(values, typical_values(values))
    deviations = np.sqrt(class_moments(values, study.codes[rows]).variance.mean(axis=0))
    if not deviations.any():
        raise InputError(
            "The curves of each class are identical, so there is no variation to compare a noise "
            "with. Check for duplicated rows."
        )
    typical = np.hypot.reduce(deviations) / np.sqrt(len(deviations))
    return np.where(study.data.is_curve or deviations == 0, typical, deviations)


def feature_weights(study: Study, features: Any) -> Floats:
    """The (features, p) weights that make these features from a curve's points."""
    return np.array([study.basis.atom(feature) for feature in features])


def in_features(noise: UnitNoise, weights: Floats, level: float) -> NoiseModel:
    """What this much of the noise does to features with these weights per unit of the level."""
    if isinstance(noise, Noise):
        return ProjectedNoise(replace(noise, scale=level), weights)
    if noise.paired:
        return MeasuredNoise(level * np.sqrt(2) * noise.draws @ weights.T, paired=True)
    return ProjectedNoise(MeasuredNoise(level * noise.draws), weights * noise.profile)


def is_cauchy(noise: UnitNoise) -> bool:
    """Whether it is too wild to have a variance worth subtracting."""
    return (noise.kind if isinstance(noise, Noise) else noise.nearest) == "cauchy"


def estimator(method: str, noise: NoiseModel | None) -> Any:
    """The unfitted classifier of one of `METHODS`; without a noise, its uncorrected twin."""
    # scikit-learn is slow to import, and the page's heading need not wait for it.
    from gclass.classifiers.deconvolution import DeconvolutionClassifier
    from gclass.classifiers.mixture import NoisyMixtureClassifier

    return (NoisyMixtureClassifier if method == "mixture" else DeconvolutionClassifier)(noise)


@dataclass(frozen=True, eq=False)
class Plane:
    """The pair's curves as (n, 2) points, on a grid that holds them. `second` marks pair[1]."""

    pair: Pair
    features: tuple[int, int]
    names: tuple[str, ...]
    points: Floats
    second: Bools
    sample: Ints
    ids: Strings
    across: Floats
    up: Floats
    errors: Floats | float = 0.0

    @property
    def fewest_samples(self) -> int:
        """The samples of the smaller class."""
        return min(len(np.unique(self.sample[self.second == side])) for side in (False, True))

    def noise_share(self, noise: NoiseModel) -> Floats:
        """The noise's scale in each feature, over the feature's deviation within the classes."""
        variance = class_moments(self.points, self.second.astype(int), self.sample).variance
        deviation = np.sqrt(variance.mean(axis=0))
        return noise.scales(2) / np.where(deviation > 0, deviation, np.inf)

    def region(self, unfitted: Any) -> "DecisionSurface":
        """What a classifier learns from these points."""
        return self.surface(unfitted.fit(self.points, self.second, self.sample))

    def surface(self, fitted: Any) -> "DecisionSurface":
        """A fitted rule's view of this plane."""
        grid = np.stack(np.meshgrid(self.across, self.up), axis=-1).reshape(-1, 2)
        scores = fitted.decision_function(grid).reshape(len(self.up), -1)
        return DecisionSurface(fitted, scores, fitted.predict(self.points))


@dataclass(frozen=True)
class DecisionSurface:
    """A fitted rule, its (up, across) scores, positive for pair[1], and its view of the points."""

    fitted: Any
    scores: Floats
    predicted: Bools


def plane(study: Study, pair: Pair, features: tuple[int, int]) -> Plane:
    """The curves of two classes, seen through two features."""
    codes = study.pair_codes(pair)
    rows = np.flatnonzero(np.isin(study.codes, codes))
    points = study.features[:, features][rows]
    low, high = np.quantile(points, [0.002, 0.998], axis=0)
    if len(points) > _MANY_POINTS:
        # Among so many, a long tail would leave the boundary a sliver of the picture.
        low, high = bounding_box([points[study.codes[rows] == code] for code in codes])
    margin = np.where(high > low, (high - low) / 12, np.abs(low) + 1)
    across, up = np.linspace(low - margin, high + margin, _GRID).T
    names = tuple(feature_label(study, feature) for feature in features)
    second = study.codes[rows] == codes[1]
    owners = study.sample[rows], study.data.ids[rows]
    return Plane(pair, features, names, points, second, *owners, across, up)


def feature_noise(study: Study, view: Plane, noise: UnitNoise, level: float) -> NoiseModel:
    """What this much of the noise, on every point, does to the two features."""
    return in_features(noise, _weights(study, view), level)


def possible_level(study: Study, view: Plane, noise: UnitNoise, level: float) -> float:
    """The level or, if the classes are too narrow to hold that much noise, one that they can."""
    share = view.noise_share(feature_noise(study, view, noise, level)).max()
    # Cauchy noise spreads points well beyond its half-width.
    share *= 2 if is_cauchy(noise) else 1
    return level if share < 1 else float(f"{level * _ROOMY_SHARE / share:.2g}")


def with_errors(study: Study, view: Plane, noise: UnitNoise) -> Plane:
    """With a seeded draw of `errors` at level 1, not yet added. Very many curves share draws."""
    weights, rng = _weights(study, view), np.random.default_rng(0)
    rows = min(len(view.points), max(_VALUES_DRAWN // weights.shape[1], 200))
    errors = noise.sample((rows, weights.shape[1]), rng) @ weights.T
    return replace(view, errors=np.resize(errors, view.points.shape))


def blurred(view: Plane, level: float) -> Plane:
    """The plane with its errors added to its points, and widened for all but the wildest."""
    points = view.points + level * view.errors
    low, high = np.quantile(points, [0.05, 0.95], axis=0)
    reach = (high - low) / (10 if len(points) > _MANY_POINTS else 2)
    low = np.maximum(low - reach, points.min(axis=0) - reach / 6)
    high = np.minimum(high + reach, points.max(axis=0) + reach / 6)
    low = np.minimum(low, [view.across[0], view.up[0]])
    high = np.maximum(high, [view.across[-1], view.up[-1]])
    across, up = np.linspace(low, high, _GRID).T
    return replace(view, points=points, across=across, up=up)


def _weights(study: Study, view: Plane) -> Floats:
    return feature_weights(study, view.features) * point_deviations(study)


def baselines(view: Plane, method: str, orientation: tuple[Any, Any]) -> dict[str, DecisionSurface]:
    """The regions that ignore the noise. The first differs from `corrected` in nothing else."""
    if method == "mixture":
        return {"Naive": view.region(estimator(method, None))}
    return {
        "Smoothed": view.region(_oriented(None, orientation)),
        "Naive": view.region(_oriented(None, orientation).set_params(bandwidth=0)),
    }


def changing_side(
    uncorrected: dict[str, DecisionSurface], regions: dict[str, DecisionSurface]
) -> int:
    """How many points lie in regions of different colours in the two pictures."""
    before, after = (next(iter(each.values())).predicted for each in (uncorrected, regions))
    return int(np.sum(before != after))


def corrected(
    view: Plane, noise: NoiseModel, method: str, orientation: tuple[Any, Any]
) -> dict[str, DecisionSurface]:
    """The regions that allow for the noise."""
    try:
        check_narrower(noise, [view.points[view.second == side] for side in (False, True)])
    except InputError:
        raise InputError(
            "This much noise drowns one of the two features, and leaves nothing to correct. Try a "
            "lower level, or other features."
        ) from None
    if method == "mixture":
        return {"Corrected": view.region(estimator(method, noise))}
    return {
        "Corrected": view.region(_oriented(noise, orientation)),
        "Plug-in": view.region(estimator(method, noise).set_params(boundary="plug-in")),
    }


def _oriented(noise: NoiseModel | None, orientation: tuple[Any, Any]) -> Any:
    vertical, lower = orientation
    return estimator("deconvolution", noise).set_params(vertical=vertical, lower=lower)


@dataclass(frozen=True)
class Profile:
    """Densities of the error, and the kernels that undo it, against the distance u."""

    u: Floats
    densities: dict[str, Floats]
    kernel_u: Floats
    kernels: dict[str, Floats]


def profile(noise: NoiseModel, axis: int, fitted: Any) -> Profile:
    """One feature's noise in units of its scale; its kernel if a deconvolution was fitted."""
    scale = noise.scales(2)[axis]
    if scale == 0:
        raise InputError("The replicates or errors do not differ, so there is no noise to draw.")
    u = np.linspace(-4, 4, 161)
    densities = {"This feature": _standard_density(u, noise, scale, axis)}
    if isinstance(noise, ProjectedNoise):
        point_noise = noise.point_noise
        densities["One point"] = _standard_density(u, point_noise, point_noise.scales(1)[0], 0)
    if not hasattr(fitted, "bandwidth_"):
        return Profile(u, densities, u, {})
    width, decorrelated = fitted.bandwidth_[axis], noise.decorrelated(2)[1]
    reach = np.linspace(-1, 1, 161) * max(12 * width / scale, 4)
    kernels = {
        name: scale * deconvolution_kernel(reach * scale, given, width, fitted.ridge_, axis)
        for name, given in (("Deconvolution", decorrelated), ("Smoothing", Noise("gaussian", 0)))
    }
    return Profile(u, densities, reach, kernels)


def _standard_density(u: Floats, noise: NoiseModel, scale: float, axis: int) -> Floats:
    draws = getattr(getattr(noise, "point_noise", noise), "draws", None)
    # A sample supports less detail than a formula does.
    resolution = 0.02 if draws is None else max(0.02, 0.25 * len(draws) ** -0.2)
    centred = u * scale + noise.mean(2)[axis]
    return scale * noise_density(centred, noise, resolution * scale, axis)
