"""Rating in the notebook: the logic alone, and the widget in a real JupyterLab."""

import os
import shutil
import socket
import subprocess
import sys
import time

import nbformat
import pandas as pd
import pytest
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect

import dtscore
from dtscore.errors import InputError
from dtscore.paths import bundled
from dtscore.studies.scorer.rating_sitting import Sitting

IDEAS = ["wall", "doorstop", "<b>pigment</b>", "bed warmer", "=sundial", "nut cracker"]
STUDY = pd.DataFrame({"participant": list("aabbcc"), "prompt": "brick", "response": IDEAS})


def rate_next(sitting, rating):
    row = sitting.waiting()[0].iloc[0]
    sitting.rate(row["sheet_id"], rating)
    return row["response"]


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_ratings_reach_the_sheet_at_once_and_a_new_sitting_goes_on(here, name):
    scores = dtscore.score(STUDY, audit=6)
    sitting = Sitting(scores, here / name, "Anna")
    given = {rate_next(sitting, rating): float(rating) for rating in "123"}
    rate_next(sitting, "5")
    sitting.undo()
    assert sitting.agreement() == ""

    later, other = Sitting(scores, here / name, "anna"), Sitting(scores, here / name, "Ben")
    assert len(later.waiting()[0]) == 3 and len(other.waiting()[0]) == 6
    for wrong in ("6", "three"):
        with pytest.raises(InputError, match="from 1 to 5"):
            rate_next(later, wrong)
    given |= {rate_next(later, rating): float(rating) for rating in "451"}
    assert "On the 6 random rows" in later.agreement()
    table = dtscore.score(STUDY, ratings=here / name).table
    assert table.set_index("response")["human_rating_Anna"].to_dict() == given


@pytest.fixture
def lab_address(here):
    """JupyterLab on notebook 09, set to score a small file and to keep a sheet."""
    STUDY.to_csv("study.csv", index=False)
    notebook = nbformat.read(shutil.copy(bundled("notebooks") / "09_score.ipynb", here), 4)
    (cell,) = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    cell.source += '\nfiles, to_rate, out, audit = "study.csv", "sheet.xlsx", "out.csv", 6'
    nbformat.write(notebook, "09_score.ipynb")
    settings = here / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = [
        *(f"--port={port}", "--ip=127.0.0.1", "--no-browser", "--allow-root"),
        *("--IdentityProvider.token=test", "--expose-app-in-browser"),
        *("--LabApp.news_url=", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    environment = os.environ | {
        "JUPYTERLAB_SETTINGS_DIR": str(here / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(here / "workspaces"),
        "JUPYTER_PREFER_ENV_PATH": "1",
    }
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
        yield f"http://127.0.0.1:{port}/lab/tree/09_score.ipynb?token=test"
        server.terminate()


def test_a_person_rates_in_jupyterlab_across_a_restart(lab_address, browser):
    tab = browser.new_page(viewport={"width": 1200, "height": 1000})
    for _ in range(120):
        try:
            tab.goto(lab_address)
            break
        except BrowserError:
            time.sleep(0.5)
    expect.set_options(timeout=90_000)
    kernel = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"

    def run_all(rated):
        tab.wait_for_function(f"window.jupyterapp && {kernel}?.status === 'idle'", timeout=90_000)
        tab.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(tab.get_by_text(f"{rated} of 6 rated")).to_be_visible()

    def type_in(key, rated):
        shown = tab.locator(".response").inner_text()
        expect(entry := tab.get_by_label("Rating", exact=True)).to_have_value("")
        entry.press_sequentially(key)
        entry.press("Enter")
        expect(tab.get_by_text(f"{rated} of 6 rated")).to_be_visible()
        return shown

    run_all(0)
    given = {type_in("4", 1): "4.0", type_in("x", 2): "x"}
    type_in("1", 3)
    type_in("u", 2)
    tab.evaluate(f"{kernel}.restart()")
    run_all(2)
    table = pd.read_csv("out.csv", dtype=str).dropna(subset="human_rating")
    assert dict(zip(table["response"].str.lstrip("'"), table["human_rating"], strict=True)) == given

    assert "agree at" not in tab.locator(".widget-vbox").inner_text()
    time.sleep(0.5)  # a click is ignored right after a response appears
    tab.get_by_role("button", name="5", exact=True).click()
    expect(tab.get_by_text("3 of 6 rated")).to_be_visible()
    given |= {type_in(key, rated): key for rated, key in enumerate("123", 4)}
    expect(tab.get_by_text("you and the machine agree at r = ")).to_be_visible()
    assert set(given) <= set(IDEAS)
    assert pd.read_excel("sheet.xlsx", engine="openpyxl")["human_rating"].notna().all()
