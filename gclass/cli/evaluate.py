"""`gclass evaluate`: how well does a rule do on these curves?"""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from gclass.cli.aims import aim_options, chosen_aims, column_options, read_cohort
from gclass.cli.options import blaming, chosen_settings, json_option, progress_bar, rule_options
from gclass.cli.sources import preparation_options, read_source, reading_options
from gclass.cli.wording import finding_lines, with_flags
from gclass.errors import SettingError
from gclass.words import listed

if TYPE_CHECKING:
    from gclass.analysis.settings import Settings
    from gclass.analysis.training import Study
    from gclass.dataset import Dataset
    from gclass.evaluate.by_sample import SampleValidation
    from gclass.evaluate.outcome import Validation

_MOST_CLASSES_TABULATED = 12


@click.command()
@click.argument("source", nargs=-1, required=True)
@click.option("--test", metavar="SOURCE", help="Judge on these curves instead of in folds.")
@column_options
@aim_options
@rule_options
@click.option("--choose-fdr", is_flag=True, help="Pick b_p, and report a nested estimate.")
@click.option("--compare", is_flag=True, help="Add both FDR rules, adaptive and PLS-DA.")
@click.option(
    "--permutations",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Compare, with a test on N shuffles of the samples' labels.",
)
@reading_options
@preparation_options
@json_option
def command(source: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Measure a rule's error on held-out curves."""
    from gclass.analysis import quality
    from gclass.analysis.batches import Audit, audit_study, hold_out
    from gclass.analysis.error.comparison import compare_rules
    from gclass.analysis.error.held_out import caveats, confusion_table, pair_table
    from gclass.analysis.error.samples import differs_by_sample, pool
    from gclass.analysis.error.subgroups import find_column
    from gclass.analysis.training import Study
    from gclass.analysis.validation import pick_level, validate
    from gclass.audit import as_record, findings
    from gclass.cli.evidence import evidence_of
    from gclass.model import separate

    settings, aims = _settings(options), chosen_aims(options)
    rule = settings.traits
    raw = read_cohort(source, options)
    with progress_bar("Preparing") as progress, blaming(source):
        study = Study(settings.preparation.apply(raw, progress), settings.wavelet)
        method = f"{study.fold.max() + 1}-fold validation"
        aims.priors(study.data.classes)
        for name in (*options["subgroup"], *options["covariate"]):
            find_column(study.data, name)
        left_out = options["hold_out"] and find_column(study.data, options["hold_out"]).name
    notes: list[str] = [*study.data.notes, *quality.warnings(study.data)]

    test = held_out = None
    if options["test"]:
        unprepared = read_source(options["test"], options | {"batch_column": "none"})
        is_settled = options["group_column"] is not None
        with blaming(options["test"]):
            split = separate.split(
                raw, study.data, unprepared, settings.preparation, is_settled=is_settled
            )
        test, notes = split.test, [*notes, *split.notes]
    with progress_bar("Validating") as progress, blaming(options["test"] or source):
        if options["choose_fdr"]:
            level, held_out = pick_level(study, settings.quadratic, settings.variant, progress)
            settings, method = replace(settings, fdr=level), f"nested {method}"
        if left_out:
            held_out = hold_out(study, settings, left_out, progress)
            method = (
                f"each of the {held_out.fold.max() + 1} levels of {left_out!r} left out in turn"
            )
        else:
            held_out = validate(study, settings, progress, test=test, known=held_out)
        pooled = pool(study, settings, test, held_out, aims)
    with progress_bar("Auditing") as progress:
        found, across = (
            audit_study(study, settings, progress, aims=aims)
            if test is None and not left_out
            else Audit(findings(study.data), None)
        )
    method = method if test is None else split.method

    result: dict[str, Any] = {"data": study.data.summary(), "rule": settings.rule, "method": method}
    result |= {"fdr": settings.fdr if rule.has_level else None, **_figures(held_out)}
    if not rule.has_level and options["fdr"] is not None and not options["compare"]:
        notes.append(f"The {settings.rule} rule has no FDR level, so --fdr did nothing.")
    notes += caveats(held_out)
    result |= {"by_sample": pooled.record(), "hold_out": left_out}
    result["findings"] = [as_record(note) for note in found]
    result["notes"] = with_flags(*dict.fromkeys([*notes, *found]))
    if across is not None:
        result["across_batches"] = {"column": study.data.batch_column, **_figures(across)}
    keys, evidence = evidence_of(study, settings, held_out)
    result |= keys
    differs, tables = differs_by_sample(held_out, aims), []
    if len(held_out.classes) <= _MOST_CLASSES_TABULATED:
        tables = [confusion_table(held_out), pair_table(held_out)]
    with blaming(options["test"] or source):
        sections = _by_sample(study, test or study.data, pooled, options, result)
    if options["compare"] or options["permutations"]:
        with progress_bar("Comparing") as progress:
            compared = compare_rules(
                study.data,
                settings,
                options["permutations"],
                progress,
                test=test,
                validation=held_out,
                aims=aims,
            )
        result["comparison"] = {
            name: _figures(validation)
            | {"p_value": compared.p_values.get(name)}
            | ({"by_sample": compared.by_sample[name].record()} if differs else {})
            for name, validation in compared.validations.items()
        }
        tables.append(compared.table())

    if as_json:
        click.echo(json.dumps(result, indent=2))
        return
    others = [f"Note: {text}" for text in with_flags(*(n for n in notes if n not in found))]
    click.echo("\n".join([*_headline(result, pooled, differs), *finding_lines(found), *others]))
    if differs and tables:
        click.echo("\nBy curve, where a column does not say otherwise:")
    for table in tables:
        if len(table):
            click.echo("\n" + table.to_string(index=False, float_format="{:.3f}".format))
    click.echo("\n" + "\n\n".join([*sections, *evidence]))


def _by_sample(
    study: "Study",
    judged: "Dataset",
    pooled: "SampleValidation",
    options: dict[str, Any],
    result: dict[str, Any],
) -> list[str]:
    """The sections on samples, subgroups and covariates. Their records join `result`."""
    import pandas as pd

    from gclass.analysis.error import subgroups
    from gclass.analysis.error.held_out import confusion_table
    from gclass.analysis.error.samples import class_rows, remarks

    def text(rows: Any) -> str:
        return str(pd.DataFrame(rows).to_string(index=False))

    lines = ["By sample, with 95% intervals:", text(class_rows(pooled)), *remarks(pooled)]
    sections = ["\n".join(lines)]
    if (pooled.pools or pooled.aims.moves_calls) and len(pooled.classes) <= _MOST_CLASSES_TABULATED:
        sections.append(f"Samples by their call:\n{text(confusion_table(pooled.held_out))}")
    for name in dict.fromkeys(filter(None, (result["hold_out"], *options["subgroup"]))):
        table = subgroups.subgroup_errors(judged, pooled, name, by_level=name == result["hold_out"])
        result.setdefault("subgroups", {})[name] = subgroups.as_records(table)
        sections.append(f"By {name}:\n{text(subgroups.subgroup_rows(table))}")
    if names := options["covariate"]:
        alone = subgroups.study_covariates(study, names, pooled.aims)
        result["covariates"] = {"columns": names, **alone.record()}
        sections.append(
            f"{listed(names)} alone, by logistic regression in {study.fold.max() + 1} folds: "
            f"{alone.error} balanced error by sample."
        )
    return sections


def _settings(options: dict[str, Any]) -> "Settings":
    """The chosen settings, unless the options contradict each other."""
    if options["test"] and options["permutations"]:
        raise SettingError("--permutations shuffles a cross-validation; drop it or --test.")
    for name in ("test", "choose_fdr", "compare", "permutations"):
        if options["hold_out"] and options[name]:
            flag = name.replace("_", "-")
            raise SettingError(f"--hold-out has its own folds and one rule; drop it or --{flag}.")
    if not options["choose_fdr"]:
        return chosen_settings(options)
    settings = chosen_settings(options | {"rule": options["rule"] or "fdr"})
    if not settings.traits.has_level or options["fdr"] is not None:
        raise SettingError(
            "--choose-fdr picks the FDR rule's level; drop --fdr or --rule adaptive."
        )
    if options["compare"] or options["permutations"]:
        raise SettingError("--choose-fdr would flatter the FDR rules in a comparison; give --fdr.")
    return settings


def _figures(held_out: "Validation") -> dict[str, Any]:
    is_whole = held_out.confusion.sum(axis=1).all()
    return {
        "error": held_out.error,
        "balanced_error": held_out.balanced_error if is_whole else None,
        "interval": held_out.interval if is_whole else None,
        "repeats": held_out.repeats,
        "classes": held_out.classes.tolist(),
        "confusion": held_out.confusion.tolist(),
        "pairs": [pair._asdict() for pair in held_out.pairs],
    }


def _headline(result: dict[str, Any], pooled: "SampleValidation", differs: bool) -> list[str]:
    from gclass.analysis.settings import RULES

    level = "" if result["fdr"] is None else f" at b_p = {result['fdr']:g}"
    if result["balanced_error"] is None:
        rows = zip(result["classes"], result["confusion"], strict=True)
        absent = listed(name for name, row in rows if not any(row))
        balanced = f"none, as the test set lacks {absent}"
    else:
        low, high = result["interval"]
        balanced = f"{result['balanced_error']:.1%} (95%: about {low:.1%} to {high:.1%})"
        balanced += " by curve" * differs
    if any(finding["kind"] == "confounded" for finding in result["findings"]):
        balanced += ", but the design is confounded"
    splits = f", the median of {result['repeats']} splits" * (result["repeats"] > 1)
    return [
        result["data"],
        f"{RULES[result['rule']].title} rule{level}, {result['method']}{splits}",
        f"Balanced error: {balanced}",
        f"Error: {result['error']:.1%}" + " by curve" * differs,
        *[f"By sample: {pooled.error} balanced error, of {pooled.samples:,} samples"] * differs,
    ]
