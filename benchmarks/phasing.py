"""Automatic preparation of MR spectra against the truth, magnitude spectra, and the usual tools."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import gclass
from benchmarks.common import print_table, print_target
from benchmarks.foreign_spectra import SCANNERS, foreign_cohort
from gclass.mrs.grid import PPM
from gclass.mrs.pipeline import process
from gclass.mrs.scan import Scan, grid_window
from gclass.simulate.brain import CLASSES, brain_cohort, brain_scans
from gclass.simulate.brain_nifti import to_nifti

COHORTS = 20
COMPARED = (PPM >= 0.5) & (PPM <= 4.0)


def correlations(first, second):
    return [np.corrcoef(a[COMPARED], b[COMPARED])[0, 1] for a, b in zip(first, second, strict=True)]


def balanced_error(spectra, labels):
    scaled = spectra / np.linalg.norm(spectra, axis=1, keepdims=True)
    return 100 * gclass.cross_validate(gclass.FDRClassifier(), scaled, labels).balanced_error


def accuracy():
    cases, alike, unsmoothed, errors = [], [], [], []
    for seed in range(COHORTS):
        cohort = foreign_cohort(seed)
        data = process([case.scan for case in cohort])
        truth = np.array([case.truth.spectrum(PPM, grid_window).real for case in cohort])
        labels = np.array([case.label for case in cohort])
        magnitude = np.hypot(data.values, data.imaginary)
        errors.append([balanced_error(x, labels) for x in (data.values, truth, magnitude)])
        alike += correlations(data.values, truth)
        unsmoothed += correlations(data.values, [case.truth.spectrum(PPM).real for case in cohort])
        cases += cohort

    groups = {"all": np.ones(len(cases), bool)}
    for names in (
        [case.label for case in cases],
        [f"{case.shape} lines" for case in cases],
        [f"{case.scan.frequency_mhz / 42.577:.1f} T" for case in cases],
        [f"TE {case.truth.echo_time_ms} ms" for case in cases],
    ):
        groups |= {name: np.array(names) == name for name in dict.fromkeys(names)}
    print_table(
        ("Spectra", "Median correlation", "5th percentile", "Median, truth not smoothed"),
        (
            (name, *(f"{np.percentile(np.array(values)[rows], q):.3f}"
                     for values, q in ((alike, 50), (alike, 5), (unsmoothed, 50))))
            for name, rows in groups.items()
        ),
    )  # fmt: skip
    automatic, true, magnitude = np.mean(errors, axis=0)
    median = np.median(alike)
    print_target("median correlation with the truth ≥ 0.98", f"{median:.3f}", median >= 0.98)
    for name, other, margin in (("truly phased", true, 2), ("magnitude", magnitude, 1)):
        print_target(
            f"balanced error at most {margin} above {name} spectra's, over {COHORTS} cohorts",
            f"{automatic:.1f}% against {other:.1f}%",
            automatic <= other + margin,
        )


def usual_way(scan):
    """suspect's HSVD water removal and its entropy-minimising phase (ACME)."""
    import suspect
    from suspect.processing import phase, water_suppression

    data = suspect.MRSData(scan.fid, scan.dwell_s, scan.frequency_mhz)
    lines = water_suppression.hsvd(data, 30)
    water = [line for line in lines if abs(line["frequency"]) < 0.45 * scan.frequency_mhz]
    dry = data.inherit(scan.fid - water_suppression.construct_fid(water, data.time_axis()))
    phased = dry.adjust_phase(*phase.acme(dry, range_hz=(0.65 * data.f0, 4.15 * data.f0)))
    return scan.with_fid(np.array(phased))


def against_suspect():
    cases = [case for seed in range(len(SCANNERS)) for case in foreign_cohort(seed)[::30]]
    truth = [case.truth.spectrum(PPM, grid_window).real for case in cases]
    # Imports, and what a cohort computes once per scanner, stay out of the timing.
    usual_way(Scan(cases[0].scan.fid[:256], 0.001, 63.9))
    process([case.scan for case in cases])
    start = time.perf_counter()
    ours = process([case.scan for case in cases]).values
    middle = time.perf_counter()
    scans = [usual_way(case.scan) for case in cases]
    end = time.perf_counter()
    # suspect does no referencing here, so it is told the true shift.
    theirs = [
        scan.spectrum(PPM + case.errors[2], grid_window).real
        for scan, case in zip(scans, cases, strict=True)
    ]
    print_table(
        ("Method", "ms per spectrum", "Median correlation"),
        (
            (
                name,
                f"{1000 * spent / len(cases):.0f}",
                f"{np.median(np.abs(correlations(x, truth))):.3f}",
            )
            for name, spent, x in (
                ("gclass", middle - start, ours),
                ("suspect: HSVD and ACME, given the true shift and sign", end - middle, theirs),
            )
        ),
    )
    ratio = (end - middle) / (middle - start)
    print_target("at least 10 times faster than suspect", f"{ratio:.1f} times", ratio >= 10)


def speed():
    scans, _ = brain_scans(counts=dict.fromkeys(CLASSES, 15))
    with tempfile.TemporaryDirectory() as folder:
        for number, scan in enumerate(scans):
            Path(folder, f"case{number}.nii.gz").write_bytes(to_nifti(scan))
        start = time.perf_counter()
        code = "import sys, gclass; assert len(gclass.read(sys.argv[1])) == 75"
        subprocess.run([sys.executable, "-c", code, folder], check=True)
        spent = time.perf_counter() - start
    print_target("75 files prepared in under 3 s, from a cold start", f"{spent:.2f} s", spent < 3)


def example_difficulty():
    errors = {"metastasis": [], "meningioma": []}
    for seed in range(COHORTS):
        data = brain_cohort(seed)
        glioblastoma = np.char.startswith(data.labels, "glioblastoma")
        for other, found in errors.items():
            rows = glioblastoma | (data.labels == other)
            found.append(balanced_error(data.values[rows], glioblastoma[rows]))
    for other, low, high in (("metastasis", 25, 50), ("meningioma", 5, 10)):
        mean = np.mean(errors[other])
        print_target(
            f"example cohort, glioblastoma against {other}: {low} to {high}% error",
            f"{errors[other][0]:.1f}% as built in, {mean:.1f}% over {COHORTS} seeds",
            low <= mean <= high,
        )


if __name__ == "__main__":
    accuracy()
    against_suspect()
    speed()
    example_difficulty()
