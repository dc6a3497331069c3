"""The corrections, on (n, p) arrays of curves."""

import warnings

import numpy as np

from gclass.types import Floats, Progress

SPIKE_WINDOW = 5
SPIKE_DEVIATIONS = 8
DERIVATIVE_WINDOW = 11


def despike(values: Floats) -> Floats:
    """Replace spikes of one or two points, such as cosmic rays, by the running median.

    A spike stands clear both of the curve's noise and of the rise around it, which spares the
    tip of a real, narrow peak.
    """
    from scipy import ndimage

    points = values.shape[1]
    # scipy's fast median is one-dimensional, so the padded curves are filtered end to end.
    padded = np.pad(values, ((0, 0), (SPIKE_WINDOW, SPIKE_WINDOW)), mode="reflect")
    median = ndimage.median_filter(padded.ravel(), SPIKE_WINDOW).reshape(padded.shape)
    # A Gaussian's successive differences have a median size of 0.954 deviations.
    noise = np.median(np.abs(np.diff(values)), axis=1, keepdims=True) / 0.954
    smooth = median[:, SPIKE_WINDOW : SPIKE_WINDOW + points]
    height = np.abs(values - smooth)
    rows, columns = np.nonzero(height > SPIKE_DEVIATIONS * noise)
    around = median[rows[:, None], columns[:, None] + np.arange(2 * SPIKE_WINDOW + 1)]
    spikes = height[rows, columns] > 3 * np.ptp(around, axis=1)
    cleaned = values.copy()
    cleaned[rows[spikes], columns[spikes]] = smooth[rows[spikes], columns[spikes]]
    return cleaned


def remove_baseline(values: Floats, method: str, progress: Progress) -> Floats:
    """Subtract each curve's "arpls", "polynomial" or "rubberband" baseline."""
    from pybaselines import Baseline
    from pybaselines.utils import ParameterWarning

    points = values.shape[1]
    fitter = Baseline(np.arange(points), check_finite=False, assume_sorted=True)
    # The penalty on second differences scales as points⁴ for one stiffness at any resolution;
    # the cap keeps the banded system solvable in double precision.
    stiffness = min(1e6 * (points / 1000) ** 4, 1e12)
    fit = {
        "arpls": lambda curve: fitter.arpls(curve, lam=stiffness, tol=1e-2),
        "polynomial": lambda curve: fitter.imodpoly(curve, poly_order=3),
        "rubberband": fitter.rubberband,
    }[method]
    # Scaled, since the fits' tolerances are absolute; a straight line is its own baseline.
    centred = values - values.mean(axis=1, keepdims=True)
    size = np.abs(centred).max(axis=1)
    bent = np.abs(np.diff(centred, 2)).max(axis=1) > 1e-12 * size
    corrected = np.zeros_like(values)
    with warnings.catch_warnings():
        # arPLS warns when it stops early on a curve that has almost no point below the fit.
        warnings.simplefilter("ignore", ParameterWarning)
        for row in np.flatnonzero(bent):
            curve = centred[row] / size[row]
            corrected[row] = (curve - fit(curve)[0]) * size[row]
            if row % 100 == 0:
                progress(row / len(values))
    return corrected


def normalise(values: Floats, method: str) -> Floats:
    """Scale each row to "unit" length, or to mean 0 and deviation 1 ("snv"). Flat rows give 0."""
    present = ~np.isnan(values)
    if method == "snv":
        # Measured from the largest value first, so that a flat row is exactly zero.
        values = values - np.fmax.reduce(values, axis=1, keepdims=True)
        values -= values.mean(axis=1, keepdims=True, where=present)
    total = np.mean if method == "snv" else np.sum
    size = np.sqrt(total(values**2, axis=1, keepdims=True, where=present))
    return values / np.where(size > 0, size, 1)


def differentiate(values: Floats, order: int, step: float) -> Floats:
    """The Savitzky-Golay derivative, per axis unit, from local parabolas."""
    from scipy.signal import savgol_filter

    points = values.shape[1]
    window = min(DERIVATIVE_WINDOW, points - 1 + points % 2)
    return savgol_filter(values, window, polyorder=2, deriv=order, delta=step, axis=1)
