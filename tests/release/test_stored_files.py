"""What users stored with the release opens whole. The release wrote everything in `files/`."""

from pathlib import Path

import pandas as pd
import pytest

import dtscore
from dtscore.reporting.study import load_study

FILES = Path(__file__).parent / "files"
INTERVAL = ["originality", "originality_low", "originality_high"]


def stored(name):
    return pd.read_csv(FILES / name)


def test_a_model_gives_the_scores_that_it_gave():
    then = stored("scored-by-model.csv")
    now = dtscore.score(then[["participant", "prompt", "response"]], model=FILES / "model.npz")
    assert now.table[INTERVAL].to_numpy() == pytest.approx(then[INTERVAL].to_numpy(), abs=0.011)


def test_a_study_file_is_read():
    assert load_study(str(FILES / "starter.yaml"), {}).jobs
    assert len(load_study(str(FILES.parent / "study.yaml"), {}).jobs) == 11


@pytest.mark.parametrize(
    "arguments", [["reviewed.csv"], ["scored.csv", "--ratings", "sheet.xlsx"]], ids=" ".join
)
def test_ratings_stay_on_their_rows_and_tables_keep_their_columns(arguments, here, dtscore_main):
    paths = [each if each.startswith("--") else FILES / each for each in arguments]
    result = dtscore_main("score", *paths, "-o", "out.csv", "--people", "people.csv")
    assert result.returncode == 0, result.stderr
    then, now = stored("reviewed.csv"), pd.read_csv("out.csv")
    rated = then["human_rating"].notna()
    assert rated.sum() >= 20
    assert [name for name in now if name in then] == list(then)
    for name in ("participant", "prompt", "response", "audit", "human_rating"):
        pd.testing.assert_series_equal(now[name], then[name])
    assert now["final_score"][rated].tolist() == then["human_rating"][rated].tolist()
    assert set(stored("people.csv")) <= set(pd.read_csv("people.csv"))


def test_a_sheet_keeps_its_columns():
    sheet = dtscore.score(FILES / "scored.csv").to_rate()
    assert list(sheet) == list(pd.read_excel(FILES / "sheet.xlsx", engine="openpyxl"))
