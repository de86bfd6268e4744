"""dtscore train"""

from pathlib import Path
from typing import Annotated

import typer

from dtscore.cli.reading import print_reading, with_reading_options
from dtscore.datasets import ReadOptions, check_output


@with_reading_options
def train(
    files: Annotated[
        list[str], typer.Argument(help="Tables of rated responses.", metavar="FILE...")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", help="The model file, such as lab.npz.")],
    reading: ReadOptions,
    encoder: Annotated[
        str | None,
        typer.Option(help="A sentence-transformers model or folder; needs the extra `encoders`."),
    ] = None,
    task: Annotated[
        str, typer.Option(help="The task's name or question, unless it is alternate uses.")
    ] = "uses",
    report: Annotated[
        Path | None, typer.Option(help="Also write a report on validity: OUT.html.")
    ] = None,
) -> None:
    """Fit the scorer to your own ratings, on their scale."""
    from dtscore.scoring.training import fit_as_asked
    from dtscore.scoring.training_rows import training_table

    check_output(out, files, (".npz",))
    if report:
        check_output(report, files, (".html",))
    table = training_table(files, reading)
    print_reading(table.attrs["source"])
    scorer = fit_as_asked(table, encoder, reading, task)
    scorer.save(out)
    typer.echo(f"{scorer.accuracy}\nWrote {out} (model {scorer.version}).")
    if report:
        from dtscore.reporting.batch import render_report

        parameters = {
            "datasets": [files],
            "reading": reading.model_dump(mode="json", exclude_defaults=True),
            "encoder": scorer.model.encoder,
            "model": str(out),
            "criterion": [],
            "subgroups": [],
        }
        render_report("11_validity", parameters, report)
        typer.echo(f"Wrote {report}.")
