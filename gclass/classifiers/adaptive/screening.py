"""The features that tell the classes apart best, one at a time."""

import numpy as np

from gclass.classifiers.adaptive.ridge import Reweighting
from gclass.classifiers.adaptive.task import Task
from gclass.types import Bools, Floats, Ints

_FEWEST, _PER_CLASS, _MOST = 64, 16, 256


def strongest(features: Floats, task: Task) -> Reweighting:
    """Keeps and weighs the features by their ratio of between- to within-class variance."""
    squares = features**2
    wanted = min(int(np.clip(_PER_CLASS * task.classes, _FEWEST, _MOST)), features.shape[1])

    def choose(training: Bools) -> tuple[Ints, Floats]:
        weights = (task.weights * training / (task.weights @ training)).astype(features.dtype)
        members = (task.codes == np.arange(task.classes)[:, None]) * weights
        sums, mass = members @ features, members.sum(axis=1)
        mean_square = sums.sum(axis=0) ** 2
        between = np.divide(1, mass, out=np.zeros_like(mass), where=mass > 0) @ sums**2
        between = np.maximum(between - mean_square, 0)
        power = weights @ squares
        total = power - mean_square
        varies = total > 100 * np.finfo(features.dtype).eps * power
        share = np.divide(between, total, out=np.zeros_like(total), where=varies).clip(max=1)
        columns = np.argpartition(-share, wanted - 1)[:wanted]
        return columns, share[columns].astype(float) / (1.01 - share[columns])

    return choose
