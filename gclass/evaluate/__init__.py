"""How well a rule does: validation, the FDR path, the Gaussian twin, conformal sets."""
