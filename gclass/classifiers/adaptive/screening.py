"""The features that tell the classes apart best, one at a time."""

import numpy as np

from gclass.classifiers.adaptive.ridge import Reweighting
from gclass.classifiers.adaptive.task import FOLDS, Task
from gclass.types import Floats, Ints

_FEWEST, _PER_CLASS, _MOST = 64, 16, 256


def strongest(features: Floats, task: Task) -> Reweighting:
    """Keeps and weighs the features by their ratio of between- to within-class variance."""
    wanted = min(int(np.clip(_PER_CLASS * task.classes, _FEWEST, _MOST)), features.shape[1])
    # One pass gives the sums of every fold and class, from which any fold can be left out.
    folds = np.arange(-1, FOLDS)
    in_fold = ((task.fold == folds[:, None]) * task.weights).astype(features.dtype)
    in_cell = in_fold[:, None] * (task.codes == np.arange(task.classes)[:, None])
    masses = in_cell.sum(axis=2)
    sums = (in_cell.reshape(-1, len(features)) @ features).reshape(*masses.shape, -1)
    squares = in_fold @ np.square(features)

    def choose(left_out: int | None) -> tuple[Ints, Floats]:
        training = (folds != left_out).astype(features.dtype)
        mass, class_sums, power = (
            training @ masses,
            np.tensordot(training, sums, 1),
            training @ squares,
        )
        level = class_sums.sum(axis=0) ** 2 / mass.sum()
        between = (
            np.divide(1, mass, out=np.zeros_like(mass), where=mass > 0) @ class_sums**2 - level
        )
        varies = power - level > 100 * np.finfo(features.dtype).eps * power
        share = np.divide(between, power - level, out=np.zeros(len(power)), where=varies).clip(0, 1)
        columns = np.argpartition(-share, wanted - 1)[:wanted]
        return columns, (share[columns] / (1.01 - share[columns])).astype(features.dtype)

    return choose
