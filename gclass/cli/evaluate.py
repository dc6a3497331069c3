"""`gclass evaluate`: how well does a rule do on these curves?"""

import json
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from gclass.cli.options import blaming, chosen_settings, json_option, progress_bar, rule_options
from gclass.cli.sources import preparation_options, read_source, reading_options
from gclass.errors import EmptySelectionWarning, SettingError

if TYPE_CHECKING:
    from gclass.evaluate.outcome import Validation

_MOST_CLASSES_TABULATED = 12


@click.command()
@click.argument("source", nargs=-1, required=True)
@click.option("--test", metavar="SOURCE", help="Judge on these curves instead of in folds.")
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
    from gclass.analysis import error
    from gclass.analysis.training import Study

    if options["choose_fdr"]:
        if options["rule"] == "adaptive" or options["fdr"] is not None:
            raise SettingError(
                "--choose-fdr picks the FDR rule's level; drop --fdr or --rule adaptive."
            )
        options["rule"] = options["rule"] or "fdr"
    settings = chosen_settings(options)
    raw = read_source(source, options)
    with progress_bar("Preparing") as progress, blaming(source):
        study = Study(settings.preparation.apply(raw, progress), settings.wavelet)
        method = f"{study.fold.max() + 1}-fold validation"

    with progress_bar("Validating") as progress:
        if options["choose_fdr"]:
            level, held_out = error.pick_level(
                study, settings.quadratic, settings.variant, progress
            )
            settings, method = replace(settings, fdr=level), f"nested {method}"
        if options["test"]:
            test = read_source(options["test"], options)
            quietly = warnings.catch_warnings(action="ignore", category=EmptySelectionWarning)
            with quietly, blaming(options["test"]):
                held_out = error.validate_on_test(raw, test, settings)
            method = f"{len(held_out.truth):,} test curves"
        elif not options["choose_fdr"]:
            held_out = error.validate(study, settings, progress)

    result: dict[str, Any] = {"data": study.data.summary(), "rule": settings.rule, "method": method}
    result |= {"fdr": None if settings.rule == "adaptive" else settings.fdr, **_figures(held_out)}
    result["notes"] = [*study.data.notes, *error.caveats(held_out)]
    tables = [error.confusion_table(held_out), error.pair_table(held_out)]
    if len(held_out.classes) > _MOST_CLASSES_TABULATED:
        tables = []
    if options["compare"] or options["permutations"]:
        from gclass.analysis.comparison import compare_rules

        with progress_bar("Comparing") as progress:
            comparison = compare_rules(study.data, settings, options["permutations"], progress)
        result["comparison"] = {
            name: _figures(validation) | {"p_value": comparison.p_values.get(name)}
            for name, validation in comparison.validations.items()
        }
        tables.append(comparison.table())

    if as_json:
        click.echo(json.dumps(result, indent=2))
        return
    click.echo(_in_words(result))
    for table in tables:
        click.echo("\n" + table.to_string(index=False, float_format="{:.3f}".format))


def _figures(held_out: "Validation") -> dict[str, Any]:
    return {
        "error": held_out.error,
        "balanced_error": held_out.balanced_error,
        "interval": held_out.interval,
        "classes": held_out.classes.tolist(),
        "confusion": held_out.confusion.tolist(),
        "pairs": [pair._asdict() for pair in held_out.pairs],
    }


def _in_words(result: dict[str, Any]) -> str:
    from gclass.analysis.settings import RULES

    level = "" if result["fdr"] is None else f" at b_p = {result['fdr']:g}"
    low, high = result["interval"]
    lines = [
        result["data"],
        f"{RULES[result['rule']]} rule{level}, {result['method']}",
        f"Balanced error: {result['balanced_error']:.1%} (95%: about {low:.1%} to {high:.1%})",
        f"Error: {result['error']:.1%}",
        *(f"Note: {note}" for note in result["notes"]),
    ]
    return "\n".join(lines)
