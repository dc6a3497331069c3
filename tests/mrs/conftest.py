import gzip

import numpy as np
import pytest

from gclass.mrs.scan import Scan, decay, line


@pytest.fixture(scope="session")
def make_scan():
    """A 3 T scan of Lorentzian lines {ppm: amplitude}, with noise of this deviation per sample."""

    def make(lines, width=0.05, noise=0.0, seed=0, points=1024):
        times = np.arange(points) * 0.0005 * 127.8
        fid = sum(size * line(times, ppm - 4.65) for ppm, size in lines.items())
        real, imaginary = np.random.default_rng(seed).normal(0, noise, (2, points))
        return Scan(fid * decay(times, width) + real + 1j * imaginary, 0.0005, 127.8, 30.0)

    return make


@pytest.fixture(scope="session")
def healthy():
    return {2.008: 3.0, 3.027: 2.2, 3.21: 1.5, 3.918: 1.4, 3.55: 0.8, 2.34: 0.7}


@pytest.fixture(scope="session")
def damaged():
    """Versions of a file that are cut short, lack a stretch, or have bytes overwritten."""

    def versions(content, seed, count):
        rng = np.random.default_rng(seed)
        for number in range(count):
            unpack = content.startswith(b"\x1f\x8b") and number % 8 > 3
            copy = bytearray(gzip.decompress(content) if unpack else content)
            reach = min(rng.choice([300, 3000, len(copy)]), len(copy))
            at = rng.integers(reach)
            if number % 4 == 0:
                del copy[at:]
            elif number % 4 == 1:
                del copy[at : at + rng.integers(1, 200)]
            else:
                for place in rng.integers(reach, size=rng.integers(1, 12)):
                    copy[place] = rng.integers(256)
            yield bytes(copy)

    return versions
