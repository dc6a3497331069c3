"""Ridge discriminants on several views of the curves, weighed by their held-out scores."""

from gclass.classifiers.adaptive.classifier import AdaptiveClassifier

__all__ = ["AdaptiveClassifier"]
