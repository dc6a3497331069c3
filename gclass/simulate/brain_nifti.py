"""A scan as a NIfTI-MRS file."""

import gzip
import json

import numpy as np

from gclass.mrs.scan import Scan

VOXEL_MM = 20.0


def to_nifti(scan: Scan) -> bytes:
    """The content of a single-voxel .nii.gz file, described in its header as simulated."""
    import nibabel

    voxel = scan.fid.astype(np.complex64).reshape(1, 1, 1, -1)
    image = nibabel.Nifti2Image(voxel, np.diag([VOXEL_MM] * 3 + [1.0]))
    fields = {
        "SpectrometerFrequency": [scan.frequency_mhz],
        "ResonantNucleus": ["1H"],
        "SpecFreqChemShift": scan.centre_ppm,
        "Simulated": {"Value": True, "Description": "Made by gclass; not a measurement."},
    }
    if scan.echo_time_ms is not None:
        fields["EchoTime"] = scan.echo_time_ms / 1000
    header = image.header
    header.set_zooms([VOXEL_MM] * 3 + [scan.dwell_s])
    header.set_xyzt_units("mm", "sec")
    header["intent_name"] = b"mrs_v0_11"
    header.extensions.append(nibabel.nifti1.Nifti1Extension("mrs", json.dumps(fields).encode()))
    return gzip.compress(image.to_bytes(), mtime=0)
