import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from dtscore.datasets import read_table
from dtscore.datasets.coded import load_coded, read_uncoded
from dtscore.errors import InputError
from dtscore.studies.ha_nehm import class_findings, classroom, concept_tables
from dtscore.studies.ha_nehm import concept_findings as findings
from dtscore.studies.ha_nehm.classroom import score_class
from dtscore.studies.ha_nehm.concept_study import ConceptStudy
from dtscore.studies.ha_nehm.new_questions import what_helps

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def study():
    concepts = ["heredity", "naive_need", "naive_adapt"]
    return ConceptStudy(load_coded("sample-concepts", concepts=concepts))


@pytest.fixture(scope="module")
def one_question(tmp_path_factory):
    """A concept that one word gives away, and one that the text says nothing about."""
    path = tmp_path_factory.mktemp("coded") / "coded.csv"
    rows = [
        ("genes passed on" if n % 2 else "they had to", n % 2, int(n % 5 == 0)) for n in range(60)
    ]
    pd.DataFrame(rows, columns=["answer", "heredity", "noise"]).to_csv(path, index=False)
    return ConceptStudy(load_coded(path))


def uncoded(tmp_path, text):
    (tmp_path / "class.csv").write_text(text, encoding="utf-8")
    return read_uncoded(tmp_path / "class.csv")


@pytest.mark.parametrize(("split", "unit"), [("student", "participant"), ("question", "prompt")])
def test_each_answer_is_scored_once_with_its_group_held_out(study, split, unit):
    scores = study.scores.query("split == @split and target == 'heredity'").set_index("row")
    assert sorted(scores.index) == list(study.table.index)
    assert (scores["fold"].groupby(study.table[unit]).nunique() == 1).all()
    assert scores["truth"].sort_index().tolist() == study.table["heredity"].tolist()


def test_table_1_matches_scikit_learn(study):
    cell = "split == 'student' and target == 'heredity'"
    scores = study.scores.query(cell)
    flagged = scores["probability"].between(0.2, 0.8)
    row = (
        concept_tables.review(study).query(f"{cell} and detector == 'probability 0.2-0.8'").iloc[0]
    )
    truth, predicted = scores["truth"], scores["predicted"]
    assert row[["share", "original", "removed", "corrected"]].tolist() == pytest.approx(
        [
            flagged.mean(),
            cohen_kappa_score(truth, predicted),
            cohen_kappa_score(truth[~flagged], predicted[~flagged]),
            cohen_kappa_score(truth, predicted.mask(flagged, truth)),
        ]
    )


def test_cohens_d_matches_a_sum_on_paper():
    result = concept_tables.contrast(
        pd.Series([3.0, 4, 5, 0, 2]), pd.Series([False] * 3 + [True] * 2)
    )
    assert result["d"] == pytest.approx(3 / (4 / 3) ** 0.5)


def test_distance_errors_are_summed_by_kind_of_concept(study):
    table = concept_tables.distance_correlations(study).query("split == 'student'")
    found = table.set_index(["level", "errors_in", "distance"])["r"]
    scores = study.scores.query("split == 'student' and target == 'naive_need'")
    means = scores.groupby("prompt")[["LSI", "error"]].mean()
    assert found["response", "naive ideas", "LSI"] == pytest.approx(
        scores["LSI"].corr(scores["error"])
    )
    assert found["corpus", "naive ideas", "LSI"] == pytest.approx(means.corr().iloc[0, 1])
    assert len(found) == 2 * 3 * 8


def test_a_rare_concept_is_listed_without_a_kappa(study):
    rare = concept_tables.agreement(study).query("target == 'naive_adapt'")
    assert rare["kappa"].isna().all() and rare["modelled"].tolist() == [False, False]
    assert "Too rare to model" in findings.limits(study)


def test_what_is_undefined_for_one_question_stops_nothing(one_question):
    assert concept_tables.agreement(one_question)["kappa"].iloc[0] == 1
    assert np.isnan(concept_tables.contrasts(one_question)["d"].iloc[0])
    correlations = concept_tables.corpus_correlations(one_question)
    assert (
        findings.starred(correlations, ["target"], "detector")["confidence"] == "undefined"
    ).all()
    assert "too few" in findings.regression_verdict(concept_tables.regression(one_question))
    assert what_helps(one_question).empty and concept_tables.left_out_corpora(one_question).empty


def test_too_little_data_is_refused_with_the_remedy():
    with pytest.raises(InputError, match="Code more answers"):
        ConceptStudy(load_coded("sample-concepts", concepts=["naive_adapt"]))


def test_a_class_keeps_its_table_and_gains_scores(one_question, tmp_path):
    text = "student,answer,review\n01,genes passed on,x\n02,,y\n03,they had to,z\n04,=qwerty,\n"
    scored = score_class(one_question, uncoded(tmp_path, text))
    scored.write(tmp_path / "out.csv")
    table = read_table(tmp_path / "out.csv")
    assert table["student"].tolist() == ["01", "02", "03", "04"]
    assert table["review"].tolist() == ["x", "y", "z", ""]
    assert table["heredity_present"].tolist()[:3] == ["1", "", "0"]
    assert table["heredity_flag"].tolist() == ["FALSE", "", "FALSE", "TRUE"]
    assert "unlike the coded answers" in table.loc[3, "review_reason"]
    heredity = scored.summary.iloc[0]
    assert heredity[["answers", "flagged", "rate_without_flagged"]].tolist() == [3, 1 / 3, 0.5]
    assert heredity["expected_error"] == pytest.approx(0.5 / 61)
    assert "Do not rely on 'noise'" in scored.warnings[0]
    for path in (tmp_path / "class.csv", *one_question.table.attrs["paths"]):
        with pytest.raises(InputError, match="never replaced"):
            scored.write(path)


def test_the_instructor_s_tables_agree_with_the_scored_file(study):
    scored = score_class(study, read_uncoded("sample-concepts-class"))
    file = scored.table
    students = class_findings.by_student(scored).reset_index()
    assert students["student"].tolist() == file["participant"].tolist()
    assert students["Heredity"].str.startswith("yes").tolist() == list(file["heredity_present"] > 0)
    assert students["Naive need"].str.endswith("?").tolist() == file["naive_need_flag"].tolist()

    moth = file.loc[file["prompt"] == "moth", "heredity_present"]
    rates = class_findings.rates(scored).loc["moth"]
    assert (rates["answers"], rates["Heredity"]) == (len(moth), f"{moth.mean():.0%}")

    to_read = class_findings.reading_list(scored)
    assert sorted(to_read["answer"]) == sorted(file.loc[file["review"], "response"])
    headline = class_findings.headline(study, scored)
    assert f"Read the {len(to_read)} flagged answers." in headline
    assert headline.endswith("That may not hold for “moth”.")


def test_a_class_in_another_language_gets_a_warning_and_no_expected_error(one_question, tmp_path):
    scored = score_class(one_question, uncoded(tmp_path, "answer\n" + "sie mussten es\n" * 8))
    assert scored.summary["expected_error"].isna().all()
    assert "other words" in scored.warnings[0]


def test_a_new_question_gets_an_expected_error_only_if_the_regression_earned_it(study, monkeypatch):
    answers = read_uncoded("sample-concepts-class")
    scored = score_class(study, answers)
    missing = scored.summary["expected_error"].isna()
    assert missing.tolist() == (scored.summary["prompt"] == "moth").tolist()
    assert "'moth'" in scored.warnings[0] and "Code 10 to 20" in scored.warnings[0]

    withheld = concept_tables.corpora(
        study.scores.query("split == 'question' and target == 'heredity'")
    )
    monkeypatch.setattr(
        classroom, "judge_regression", lambda known: {"beats_constant": known.equals(withheld)}
    )
    earned = score_class(study, answers).summary.query("basis == 'share flagged'")
    assert earned[["prompt", "concept"]].to_numpy().tolist() == [["moth", "heredity"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [("answer\ngenes\n", "which question"), ("item,answer\nsnial,genes\n", "no question 'snial'")],
)
def test_an_unclear_question_is_refused(study, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        score_class(study, uncoded(tmp_path, text))


@pytest.mark.real_data
def test_beetle_reaches_its_targets():
    study = ConceptStudy(load_coded("beetle", concepts=["correct"]))
    assert (
        concept_tables.agreement(study).query("split == 'student'")["kappa_fold_mean"].item() >= 0.6
    )
    row = concept_tables.review(study).query(
        "split == 'student' and detector == 'probability' and share == 0.2"
    )
    assert (row["corrected"] - row["corrected_random"]).item() >= 0.05
