"""A program written against the release keeps working.

`surface.yaml`, `notebooks/` and `study.yaml` are the release's own, and are never edited.
"""

import ast
import inspect
import pkgutil
from pathlib import Path

import nbformat
import pandas as pd
import pytest
import typer
import yaml

from dtscore.cli import app
from dtscore.paths import bundled
from dtscore.reporting.parameters import declared_parameters

HERE = Path(__file__).parent
SURFACE = yaml.safe_load((HERE / "surface.yaml").read_bytes())
NOTEBOOKS = sorted(HERE.glob("notebooks/*.ipynb"))


@pytest.mark.parametrize("name", SURFACE["python"])
def test_a_python_name_takes_the_same_arguments(name):
    found, arguments = pkgutil.resolve_name(name), SURFACE["python"][name].split()
    if not arguments:
        return
    signature = inspect.signature(found)
    plain = [each for each in arguments if not each.startswith("*")]
    required = [each.rstrip("!") for each in plain if "=" not in each]
    positional = [each.rstrip("=") for each in plain if not each.endswith("!")]
    signature.bind(**dict.fromkeys(required))
    signature.bind(**dict.fromkeys(each.rstrip("=!") for each in plain))
    assert list(signature.parameters)[: len(positional)] == positional


@pytest.mark.parametrize("command", SURFACE["flags"])
def test_a_command_has_the_same_flags(command):
    parameters = typer.main.get_command(app).commands[command].params
    flags = {flag for each in parameters for flag in (*each.opts, *each.secondary_opts)}
    assert set(SURFACE["flags"][command].split()) <= flags


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_s_imports_work_and_its_parameters_are_still_taken(path):
    cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    statements = ast.parse("\n".join(cells)).body
    imports = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
    exec(compile(ast.Module(imports, []), path.name, "exec"), {})

    today = declared_parameters(bundled("notebooks") / path.name)
    for name, parameter in declared_parameters(path).items():
        today[name].checked(parameter.default)


def test_the_released_study_runs_the_released_notebooks(tmp_path, dtscore_main):
    chosen = ["--only", "01", "--only", "03", "--only", "09"]
    small = ["--set", "learners=[svr]", "--set", "feature_sets=[all]"]
    result = dtscore_main("run", HERE / "study.yaml", "--out", tmp_path, *chosen, *small)
    assert result.returncode == 0, result.stderr
    tables = list(tmp_path.glob("tables/*.csv"))
    assert len(tables) >= 6
    for path in tables:
        assert set(SURFACE["tables"][path.stem]) <= set(pd.read_csv(path)), path.stem
