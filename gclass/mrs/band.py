"""The band in which spectra are phased, and its signals in time, alike for every scanner."""

import numpy as np

from gclass.mrs.scan import decay
from gclass.types import Complexes

CENTRE_PPM = 2.4
SPAN_PPM = 6.0
TIMES = np.arange(192) / SPAN_PPM
"""In cycles per ppm. By the last of them, any line in a living brain has died away."""

OVERSAMPLING = 4
FINE_TIMES = np.arange(OVERSAMPLING * len(TIMES)) / (OVERSAMPLING * SPAN_PPM)

_STEPS = np.arange(-len(TIMES), len(TIMES))
POSITIONS = CENTRE_PPM + _STEPS * SPAN_PPM / len(_STEPS)
_FROM_EDGE = SPAN_PPM / 2 - np.abs(POSITIONS - CENTRE_PPM)
_TAPER = np.sin(np.pi / 2 * np.clip(_FROM_EDGE / 1.1, 0, 1)) ** 2


def to_time(spectra: Complexes) -> Complexes:
    """The signals at TIMES of spectra at POSITIONS, which fade out towards the band's edges."""
    return np.fft.fft(np.fft.ifftshift(spectra * _TAPER, axes=-1), norm="forward")[
        ..., : len(TIMES)
    ]


def band_limited(signals: Complexes) -> Complexes:
    """Signals at FINE_TIMES as `to_time` would give them: the band rounds off their first jump."""
    early = decay(FINE_TIMES, gaussian=0.1)
    start = signals * early
    start[..., 0] /= 2
    spectra = np.fft.ifft(start, 2 * len(FINE_TIMES), norm="forward")[..., _STEPS] / OVERSAMPLING
    return to_time(spectra) + (signals * (1 - early))[..., ::OVERSAMPLING]
