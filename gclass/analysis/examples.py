"""The built-in data sets."""

import urllib.request
from collections.abc import Callable
from dataclasses import dataclass, replace
from http.client import HTTPException

import numpy as np

from gclass.audit import audited
from gclass.dataset import Dataset
from gclass.errors import InputError, check_option
from gclass.noise import Noise
from gclass.simulate.brain import brain_cohort
from gclass.simulate.curves import Truth, known_curves
from gclass.simulate.markers import two_markers

PHONEME_URL = "https://hastie.su.domains/ElemStatLearn/datasets/phoneme.data"
_MOST_DOWNLOAD_BYTES = 50_000_000


@dataclass(frozen=True)
class Example:
    """A built-in data set. `load` takes the name of the noise density, if it `takes_noise`."""

    title: str
    about: str
    load: Callable[[str], tuple[Dataset, Truth | None]]
    simulated: bool = False
    takes_noise: bool = False
    downloads: bool = False
    opening_pair: tuple[int, int] = (0, 1)


def example(name: str, noise: str = "gaussian") -> Dataset:
    """A built-in data set: "brain", "curves", "markers", "coffee", or "phonemes" (downloaded).

    Parameters
    ----------
    name : which one. The first three are simulated.
    noise : the density of the simulated curves' noise, as in `Noise`.

    Returns
    -------
    A labelled `Dataset`.

    Examples
    --------
    >>> import gclass
    >>> gclass.example("brain").unit
    'ppm'
    """
    check_option("example", name, EXAMPLES)
    return EXAMPLES[name].load(noise)[0]


def coffee() -> Dataset:
    """Infrared spectra of coffees from three origins, as shipped by chemotools."""
    from chemotools.datasets import load_coffee

    spectra, labels = load_coffee()
    return audited(Dataset(spectra.to_numpy(), labels=labels["labels"].to_numpy()))


def phonemes() -> Dataset:
    """Log-periodograms of five TIMIT phonemes. IDs start with "train." or "test.", their split."""
    from gclass.io import Upload, read

    try:
        with urllib.request.urlopen(PHONEME_URL, timeout=20) as response:
            content = response.read(_MOST_DOWNLOAD_BYTES)
        if response.length:
            raise HTTPException("the download was cut short")
        data = read(Upload("phoneme.csv", content), label_column="g", group_column="speaker")
    except (OSError, HTTPException, InputError) as error:
        raise InputError(
            "The phonemes could not be downloaded. Check the internet connection and try again, "
            "or pick another example: the others work offline."
        ) from error
    # "train.dr1.mcpm0.sa1" is split, dialect, speaker and sentence; a speaker is one sample.
    parts = [name.split(".") for name in np.asarray(data.groups).tolist()]
    speakers = [part[2] if len(part) > 2 else part[-1] for part in parts]
    ids = [f"{part[0]}.{name}" for part, name in zip(parts, data.ids.tolist(), strict=True)]
    return replace(data, ids=np.array(ids), groups=np.array(speakers))


EXAMPLES = {
    "brain": Example(
        "Brain tumours (simulated)",
        "Simulated MR spectra, shaped like a small clinical cohort.",
        lambda noise: (
            brain_cohort(noise=None if noise == "gaussian" else Noise(noise, 1.0)),
            None,
        ),
        simulated=True,
        takes_noise=True,
        opening_pair=(1, 3),
    ),
    "curves": Example(
        "Known truth (simulated)",
        "Simulated curves whose true means and covariance are known.",
        lambda noise: known_curves(noise=Noise(noise, 1.0)),
        simulated=True,
        takes_noise=True,
    ),
    "markers": Example(
        "Two markers (simulated)",
        "Two simulated blood values, measured without noise.",
        lambda _: (two_markers(), None),
        simulated=True,
    ),
    "coffee": Example(
        "Coffee origins",
        "Real infrared spectra of coffee, from the chemotools package.",
        lambda _: (coffee(), None),
    ),
    "phonemes": Example(
        "TIMIT phonemes",
        "Real speech log-periodograms, from Hastie, Buja and Tibshirani (1995).",
        lambda _: (phonemes(), None),
        downloads=True,
    ),
}
