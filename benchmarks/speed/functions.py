"""Each public function that takes curves. Theory and deconvolution have benchmarks of their own."""

from functools import partial

import gclass
from benchmarks.common import print_table, seconds
from benchmarks.speed.inputs import csv_file, curves, duration
from gclass.analysis.settings import FDR_LEVELS


def calls(size, folder):
    data, file, path = curves(size), csv_file(size, folder), folder / "functions.gclass"
    X, y, pair = data.values, data.labels, data.classes[:2]
    two = data.take(y != "c")
    noise = gclass.Noise("laplace", 0.1)
    yield "read", partial(gclass.read, file)
    steps = gclass.Preparation(despike=True, baseline="polynomial", normalise="snv", derivative=1)
    yield "Preparation.apply, four steps", partial(steps.apply, data)
    rules = gclass.FDRClassifier, gclass.AdaptiveClassifier, gclass.PLSDAClassifier
    for rule in (*(make() for make in rules), gclass.NoisyFDRClassifier(noise)):
        yield f"{type(rule).__name__}.fit", partial(rule.fit, X, y)
        yield f"{type(rule).__name__}.predict", partial(rule.predict, X)
    yield "cross_validate, FDR rule", partial(gclass.cross_validate, rules[0](), X, y)
    yield "fdr_path, 20 levels", partial(gclass.fdr_path, X, y, FDR_LEVELS)
    yield "choose_fdr", partial(gclass.choose_fdr, X, y, FDR_LEVELS)
    yield "selected_features", partial(gclass.selected_features, data, pair)
    yield "gaussian_twin", partial(gclass.gaussian_twin, two.values, two.labels)
    yield (
        "twin_path, 20 levels × 8 sizes",
        partial(gclass.twin_path, two.values, two.labels, FDR_LEVELS),
    )
    yield "compare_rules", partial(gclass.compare_rules, data, gclass.Settings())
    models = []
    yield "fit_model", lambda: models.append(gclass.fit_model(data))
    yield "save_model", partial(gclass.save_model, models[0], path, overwrite=True)
    yield "load_model", partial(gclass.load_model, path)
    yield "predict", partial(gclass.predict, models[0], data)
    yield (
        "review_case and case_report",
        lambda: gclass.case_report(gclass.review_case(models[0], data)),
    )
    yield "analysis_report", partial(gclass.analysis_report, data)


def run(sizes, folder):
    for _, call in calls("75x64", folder):
        call()  # Imports are the commands' cost, and are timed there.
    columns = [
        {name: duration(seconds(call, repeats=1)) for name, call in calls(size, folder)}
        for size in sizes
    ]
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    print_table(["Function", *sizes], rows)
