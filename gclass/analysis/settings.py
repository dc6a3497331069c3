"""The choices that, with a data set, determine every result."""

from dataclasses import dataclass, field
from typing import Any

from gclass.dataset import Dataset
from gclass.errors import check_option
from gclass.prepare import Preparation
from gclass.rules import VARIANTS
from gclass.rules.selection import check_levels
from gclass.wavelets import check_wavelet

RULES = {"fdr": "Quadratic FDR", "linear": "Linear FDR", "adaptive": "Adaptive"}

FDR_LEVELS = (
    *(1e-8, 1e-6, 1e-5, 1e-4, 2e-4, 5e-4, 0.001, 0.002, 0.005),
    *(0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5),
)


@dataclass(frozen=True)
class Settings:
    """A rule ("fdr", "linear" or "adaptive"), its parameters, and the preparation before it."""

    rule: str = "fdr"
    fdr: float = 0.01
    wavelet: str | None = "db4"
    variant: str = "exact"
    preparation: Preparation = field(default_factory=Preparation)

    def __post_init__(self) -> None:
        check_option("rule", self.rule, RULES)
        check_option("variant", self.variant, VARIANTS)
        check_levels([self.fdr])
        check_wavelet(self.wavelet)

    @property
    def quadratic(self) -> bool:
        """Whether variance features are selected too."""
        return self.rule == "fdr"

    def wavelet_for(self, data: Dataset) -> str | None:
        """The wavelet, or None for named features, which are not transformed."""
        return self.wavelet if data.is_curve else None

    def classifier(self, data: Dataset) -> Any:
        """The unfitted estimator for these prepared data."""
        # scikit-learn is slow to import, and the FDR pages do without it.
        if self.rule == "adaptive":
            from gclass.classifiers.adaptive import AdaptiveClassifier

            return AdaptiveClassifier(wavelet=self.wavelet_for(data))
        from gclass.classifiers.fdr import FDRClassifier

        return FDRClassifier(self.fdr, self.wavelet_for(data), self.quadratic, self.variant)
