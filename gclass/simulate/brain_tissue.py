"""What the simulated brain is made of: each compound's resonances and each class's amounts."""

from typing import NamedTuple

import numpy as np

from gclass.mrs.grid import WATER_PPM
from gclass.mrs.scan import decay, line
from gclass.types import Complexes, Floats


class Resonance(NamedTuple):
    """Equivalent protons, split by `neighbours` weakly coupled ones."""

    ppm: float
    protons: float
    neighbours: int = 0
    coupling_hz: float = 7.0
    width_ppm: float = 0.0


def _broad(ppm: float, protons: float, width_ppm: float) -> Resonance:
    return Resonance(ppm, protons, width_ppm=width_ppm)


R = Resonance
# Each compound's T2 in ms, and its resonances.
COMPOUNDS: dict[str, tuple[float, tuple[Resonance, ...]]] = {
    "NAA": (280, (R(2.008, 3), R(2.49, 1, 2, 9), R(2.67, 1, 2, 8))),
    "creatine": (170, (R(3.027, 3), R(3.913, 2))),
    "choline": (250, (R(3.21, 9), R(3.65, 2, 2, 5))),
    "inositol": (180, (R(3.52, 2, 2, 5), R(3.61, 2, 2, 8), R(3.27, 1, 2, 9), R(4.05, 1, 2, 3))),
    "glutamate": (160, (R(2.04, 1, 3), R(2.12, 1, 3), R(2.34, 2, 2), R(3.74, 1, 2, 6))),
    "glutamine": (160, (R(2.12, 2, 3), R(2.44, 2, 2), R(3.75, 1, 2, 6))),
    "taurine": (200, (R(3.25, 2, 2), R(3.42, 2, 2))),
    "glycine": (200, (R(3.548, 2),)),
    "alanine": (240, (R(1.467, 3, 1, 7.23), R(3.77, 1, 3, 7.23))),
    "lactate": (240, (R(1.314, 3, 1, 6.93), R(4.10, 1, 3, 6.93))),
    "methylene": (50, (_broad(1.28, 2, 0.11), _broad(2.04, 0.25, 0.13), _broad(2.25, 0.12, 0.13))),
    "methyl": (60, (_broad(0.89, 3, 0.13), _broad(2.80, 0.3, 0.18))),
    "macromolecules": (
        35,
        (
            _broad(0.91, 3, 0.15),
            _broad(1.21, 1, 0.15),
            _broad(1.43, 2, 0.17),
            _broad(1.67, 1.5, 0.17),
            _broad(2.08, 4, 0.2),
            _broad(3.0, 1.5, 0.18),
        ),
    ),
}


class Tissue(NamedTuple):
    """Median amounts in mM, in the order of COMPOUNDS, and how much patients differ."""

    amounts: tuple[float, ...]
    spread: float
    """The deviation of each compound's log amount."""
    necrosis_spread: float
    """The deviation of a log factor that raises both lipids together."""
    brain_share: float
    """The mean share of the voxel that is healthy brain."""


HEALTHY = "healthy"
# The spreads are set so that the pairs of classes are about as hard to tell apart as published.
TISSUES = {
    "glioblastoma lipid-rich": Tissue(
        (1, 2.4, 1.8, 2, 4, 4, 1, 1.5, 0.6, 5, 110, 22, 7), 0.35, 0.65, 0.1
    ),
    "glioblastoma lipid-poor": Tissue((2, 5, 3, 4, 5, 5, 1.2, 3, 0.6, 5, 25, 6, 7), 0.3, 0.5, 0.12),
    "meningioma": Tissue((0.3, 1.5, 3, 1.2, 10, 7, 2, 1.5, 4.5, 2, 8, 3, 7), 0.3, 0.65, 0.06),
    "metastasis": Tissue((0.7, 1.7, 1.8, 1.6, 4, 3.5, 1, 1, 0.6, 5, 150, 21, 7), 0.35, 0.65, 0.1),
    HEALTHY: Tissue((10, 8.5, 1.7, 5, 10, 3, 1.5, 1, 0.2, 0.5, 1, 0.5, 7), 0.12, 0.3, 0.0),
}
_LIPIDS = np.isin(list(COMPOUNDS), ("methylene", "methyl"))


def draw_amounts(name: str, rng: np.random.Generator) -> Floats:
    """One patient's voxel: the tissue's own amounts, mixed with some healthy brain."""
    tissue = TISSUES[name]
    scatter = rng.normal(0, tissue.spread, len(COMPOUNDS))
    scatter += _LIPIDS * rng.normal(0, tissue.necrosis_spread)
    share = min(rng.exponential(tissue.brain_share), 0.5)
    own = np.array(tissue.amounts) * np.exp(scatter)
    return (1 - share) * own + share * np.array(TISSUES[HEALTHY].amounts)


def compound_signals(times: Floats, frequency_mhz: float, echo_time_ms: float) -> Complexes:
    """(compounds, samples): the spin-echo signal of 1 mM of each, in a perfectly even field.

    Coupling goes on during the echo time, which is what inverts lactate at 135 ms.
    """
    seconds = times / frequency_mhz
    signals = np.zeros((len(COMPOUNDS), len(times)), complex)
    for signal, (t2_ms, resonances) in zip(signals, COMPOUNDS.values(), strict=True):
        for ppm, protons, neighbours, coupling_hz, width_ppm in resonances:
            splitting = np.cos(np.pi * coupling_hz * (seconds + echo_time_ms / 1000)) ** neighbours
            shape = decay(times, gaussian=width_ppm) * splitting
            signal += protons * shape * line(times, ppm - WATER_PPM)
        signal *= np.exp(-(1000 * seconds + echo_time_ms) / t2_ms)
    return signals
