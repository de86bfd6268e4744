"""The scorer's accuracy, speed and memory: every figure of docs/model-card.md.

Run `python benchmarks/scorer.py`, or name some of its parts. It writes reports/benchmarks/scorer_*.
The parts `encoder`, `languages` and `speed` need the extra `encoders`.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import numpy as np
import pandas as pd
from scorer_cost import memory_scoring, memory_training, speed
from sklearn.metrics import roc_auc_score

import dtscore
from dtscore.datasets import download, fetch, load_dataset, load_people
from dtscore.features.encoder import MINILM
from dtscore.features.text import twin_key
from dtscore.paths import cache_folder
from dtscore.scoring import OriginalityRegressor
from dtscore.scoring.training import training_table
from dtscore.stats.metrics import accuracy, correlation
from dtscore.stats.review_curves import review_curve

OUT = Path(__file__).parents[1] / "reports" / "benchmarks"
BEST_ENCODER = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PATTERSON = (
    "https://raw.githubusercontent.com/hannah-merseal/MultiSemDis/"
    "79a987b6f5bbd8b5ac9c250fe320a69d4e1aeee1"
)
LANGUAGES = {  # the path below PATTERSON, its SHA-256, and how to read it
    "Dutch": (
        "raw-data/Dutch/StevensonBaas_ERB8309_aut.csv",
        "dfc3cd2b7c39699d58890e85716b1a47029cfc75d313fd9f36620d0d11db4700",
        {"response_column": "original_response", "invalid": [0]},
    ),
    "Spanish": (
        "processed-data/spanish1.csv",
        "8ed0090c95ff753f1aaa0e44e3c7cddbb95af0245af0d6d7fc714fdc6459c525",
        {},
    ),
    "Chinese": (
        "processed-data/chinese2.csv",
        "fe3644c68f9c2acd02d9c524b87de2f1d97b3d0d56f650c4244468bd87216965",
        {},
    ),
}
RESAMPLES = 2_000


def published(*folders: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rated responses of evaluation.zip's first folder, and each system's predictions."""
    with ZipFile(fetch("evaluation.zip")) as archive:
        systems = {
            path.stem: pd.read_csv(archive.open(str(path)), na_values=[""], keep_default_na=False)
            .drop_duplicates("id")
            .set_index("id")
            for path in map(PurePosixPath, archive.namelist())
            if path.suffix == ".csv" and path.parent.name in folders
        }
    rows = systems["SemDis_MEAN"].rename(columns={"target": "rating"})
    rows = rows[["participant", "prompt", "response", "rating"]].fillna({"response": ""})
    predicted = {
        name: pd.to_numeric(t["predicted"], errors="coerce") for name, t in systems.items()
    }
    return rows, pd.DataFrame(predicted).reindex(rows.index)


def weighted_r(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Pearson's r under each row of weights."""
    with np.errstate(invalid="ignore", divide="ignore"):  # a resample may miss a small prompt
        mx, my, xx, yy, xy = (weights @ np.c_[x, y, x * x, y * y, x * y]).T / weights.sum(axis=1)
        return (xy - mx * my) / np.sqrt((xx - mx**2) * (yy - my**2))


def against_peers(rows: pd.DataFrame, ours: np.ndarray, peers: pd.DataFrame) -> pd.DataFrame:
    """Each system's r, and our lead on the rows that it scored, resampling participants."""
    person, people = rows["participant"].factorize()
    chance = np.full(len(people), 1 / len(people))
    counts = np.random.default_rng(1).multinomial(len(people), chance, RESAMPLES)
    weights = np.vstack([np.ones(len(rows)), counts[:, person]])  # the first row is the data
    rated, results = rows["rating"].to_numpy(), []
    prompts = [(rows["prompt"] == prompt).to_numpy() for prompt in rows["prompt"].unique()]

    def measures(scores: np.ndarray, kept: np.ndarray) -> dict[str, np.ndarray]:
        subsets = [kept, *(kept & prompt for prompt in prompts)]
        pooled, *each = (weighted_r(scores[s], rated[s], weights[:, s]) for s in subsets)
        return {
            "r": pooled,
            "r_per_prompt": np.nanmean(np.where(np.isfinite(each), each, np.nan), 0),
        }

    for name, scores in peers.assign(dtscore=ours).items():
        kept = scores.notna().to_numpy()
        theirs, result = measures(scores.to_numpy(), kept), {"system": name, "n": kept.sum()}
        for measure, values in measures(ours, kept).items():
            lead = values - theirs[measure]
            low, high = np.quantile(lead[1:], [0.025, 0.975])
            result[measure] = theirs[measure][0]
            if name != "dtscore":
                names = (f"{measure}_{end}" for end in ("lead", "low", "high"))
                result |= zip(names, (lead[0], low, high), strict=True)
        results.append(result)
    return pd.DataFrame(results).sort_values("r", ascending=False)


def twins(table: pd.DataFrame) -> list[str]:
    return list(map(twin_key, table["prompt"], table["response"]))


def has_training_twin(table: pd.DataFrame) -> np.ndarray:
    return pd.Series(twins(table)).isin(twins(training_table("ocsai-2023"))).to_numpy()


def test_split() -> pd.DataFrame:
    rows, peers = published("gt_main2", "fewshot")
    if set(twins(rows)) != set(twins(load_dataset("ocsai-2023").query("split == 'test'"))):
        raise RuntimeError("evaluation.zip does not hold the test split of ocsai-2023")
    return against_peers(rows, dtscore.score(rows).rows["originality"].to_numpy(), peers)


def encoder() -> pd.DataFrame:
    (rows, peers), table = published("gt_main2"), training_table("ocsai-2023")
    fitted = OriginalityRegressor(BEST_ENCODER).fit(table, table["rating"])
    ours, peers = fitted.predict(rows), peers[["gpt-ft-davinci-1", "gpt-ft-curie"]]
    peers = peers.assign(shipped=dtscore.score(rows).rows["originality"].to_numpy())
    return against_peers(rows, ours, peers).replace({"dtscore": BEST_ENCODER})


def new_prompts() -> pd.DataFrame:
    """Five prompts are held out of a scorer that is otherwise trained like the shipped one."""
    (rows, peers), table = published("gt_byprompt"), training_table("ocsai-2023")
    scorer = dtscore.train(table[~table["prompt"].isin(rows["prompt"])], reading={"scale": [1, 5]})
    scored = scorer.assess(rows)
    results = against_peers(rows, scored["originality"].to_numpy(), peers)
    ours = results["system"] == "dtscore"
    results.loc[ours, "coverage"] = coverage(rows.join(scored.filter(like="originality")))
    results.loc[ours, "called_non_answers"] = (scored["non_answer"] != "").mean()
    return results


def coverage(scored: pd.DataFrame) -> float:
    return scored["rating"].between(scored["originality_low"], scored["originality_high"]).mean()


def checks() -> pd.DataFrame:
    found = [*_review(), *_another_study(), *_non_answers(), *_flexibility()]
    return pd.DataFrame(found, columns=["data", "measure", "n", "value"])


def _review() -> Iterator[tuple]:
    rows = dtscore.score(published("gt_main2")[0], review_share=0.2).rows
    rated, scores, about = rows["rating"], rows["originality"], "ocsai-2023 test"
    chance = review_curve(rated, scores, rows["review"], correlation, shares=[0.2]).iloc[0]
    found = {
        "coverage of the 90% interval": coverage(rows),
        "mean width of the interval": (rows["originality_high"] - rows["originality_low"]).mean(),
        "rmse": accuracy(scores, rows)["rmse"],
        "share flagged at --review-share 0.2": rows["review"].mean(),
        "r after correcting those": correlation(scores.mask(rows["review"], rated), rated),
        "r after correcting a random 20%": chance["corrected_random"],
    }
    return ((about, measure, len(rows), value) for measure, value in found.items())


def _another_study() -> Iterator[tuple]:
    name = "patterson-2023-english2"
    rows = dtscore.score(load_dataset(name)).rows
    for about, kept in {name: rows, f"{name}, no twins": rows[~has_training_twin(rows)]}.items():
        found = accuracy(kept["originality"], kept) | {
            "mean error": (kept["originality"] - kept["rating"]).mean(),
            "coverage of the 90% interval": coverage(kept),
            "share called non-answers": (kept["non_answer"] != "").mean(),
        }
        yield from ((about, measure, len(kept), value) for measure, value in found.items())


def _non_answers() -> Iterator[tuple]:
    table = load_dataset("beaty-invalid", rated=False).query("response != ''")
    table = dtscore.load_scorer().assess(table).join(table[["label", "source"]])
    for about, rows in {"": table, ", no twins": table[~has_training_twin(table)]}.items():
        valid, invalid = rows.query("label == 0"), rows.query("label == 1")
        flagged = (valid["non_answer"] != "").mean()
        yield f"beaty-invalid{about}", "share flagged: valid", len(valid), flagged
        for source, some in [("all invalid", invalid), *invalid.groupby("source")]:
            both, flagged = pd.concat([valid, some]), (some["non_answer"] != "").mean()
            auc = roc_auc_score(both["label"], both["suspicion"])
            yield f"beaty-invalid{about}", f"AUC: {source}", len(some), auc
            yield f"beaty-invalid{about}", f"share flagged: {source}", len(some), flagged


def _flexibility() -> Iterator[tuple]:
    name = "hofelich-mohr-2016"
    table = load_dataset(name)
    people = dtscore.score(table).people()[["participant", "flexibility", "fluency"]]
    people = people.merge(load_people(name), on="participant", suffixes=("", "_raters"))
    people = people.merge(table[["participant", "prompt"]].drop_duplicates())
    for prompt, rows in [("both prompts", people), *people.groupby("prompt")]:
        columns = rows[["flexibility", "flexibility_raters", "fluency"]].dropna().astype(float)
        r = columns.corr().to_numpy()
        inverse = np.linalg.inv(r)
        found = {
            "flexibility: r with the raters'": r[0, 1],
            "fluency: r with the raters' flexibility": r[2, 1],
            "flexibility: partial r": -inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1]),
        }
        yield from ((f"{name}, {prompt}", k, len(columns), value) for k, value in found.items())


def languages() -> pd.DataFrame:
    """Each file's accuracy with participants held out, and what the shipped model makes of it."""
    results, folder = [], Path(os.environ.get("DTSCORE_DATA") or cache_folder("data"))
    for language, (address, sha256, options) in LANGUAGES.items():
        path = download(f"{PATTERSON}/{address}", sha256, PurePosixPath(address).name, folder)
        table = load_dataset(path, reading := options | {"scale": [1, 5]})
        about = {"language": language, "n": len(table)}
        for name in (MULTILINGUAL, MINILM):
            found = dtscore.train(path, encoder=name, reading=reading).about
            measures = {key: found[key] for key in ("rmse", "r_response", "r_person")}
            results.append(about | {"model": f"trained with {name}"} | measures)
        scores = dtscore.score(table[["prompt", "response"]])
        warned = any("far from" in warning for warning in scores.warnings)
        measures = accuracy(scores.rows["originality"], table)
        results.append(about | {"model": "shipped"} | measures | {"warned_as_far": warned})
    return pd.DataFrame(results)


PARTS = [
    test_split,
    checks,
    new_prompts,
    encoder,
    languages,
    speed,
    memory_scoring,
    memory_training,
]


def main() -> None:
    parts = {part.__name__: part for part in PARTS}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no part {', '.join(unknown)}. Choose from {', '.join(parts)}.")
    OUT.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or parts:
        table = parts[name]().round(4)
        table.to_csv(OUT / f"scorer_{name}.csv", index=False)
        print(f"\n{name}\n{table.to_string(index=False)}", flush=True)


if __name__ == "__main__":
    main()
