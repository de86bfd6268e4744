"""The analysis, figures and texts of the first release's notebook 05."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator
from sklearn.inspection import partial_dependence, permutation_importance

from dtscore.modeling.design import TEXT
from dtscore.reporting.style import COLOURS, panels, shared_legend, styled
from dtscore.studies.buczak import importance, methods
from dtscore.studies.buczak.data_findings import explained_score
from dtscore.studies.buczak.importance_figures import SHAP_AXIS, shap_swarm_figure

_SHUFFLES = 5
_SHAP_ROWS = 300


class Shap(NamedTuple):
    """Each feature's part in some predictions, with the embedding's components as one feature."""

    rows: pd.DataFrame  # prompt, response and predicted
    features: pd.DataFrame
    parts: pd.DataFrame
    average: float


class Importance(importance.Importance):
    def importances(self) -> pd.DataFrame:
        """Each feature's share of the built-in importance, and the rise in RMSE when shuffled."""
        return self.examine(_importances)

    def dependence(self) -> pd.DataFrame:
        """The mean prediction when every held-out response is given one value of a feature."""
        return self.examine(_dependence)

    def shap(self, learner: str, prompt: str = "", response: str = "") -> Shap:
        """The first row is `response`, or else the held-out one with the highest prediction."""
        held_out = self.held_out(learner)
        chosen = held_out.nlargest(1, "predicted")
        if response:
            chosen = pd.DataFrame([[prompt or held_out["prompt"].iloc[0], response]], columns=TEXT)
        others = held_out.sample(min(_SHAP_ROWS, len(held_out)), random_state=self.seed)
        rows = pd.concat([chosen, others], ignore_index=True)[TEXT]
        x, parts, average, predicted = self.explain(_shap_values, learner, rows)
        components = parts.filter(regex=importance.COMPONENT)
        return Shap(
            rows.assign(predicted=predicted),
            x.drop(columns=components.columns),
            parts.drop(columns=components.columns).assign(embedding=components.sum(axis=1)),
            average,
        )


def _importances(model: BaseEstimator, x: pd.DataFrame, y: pd.Series, seed: int) -> pd.DataFrame:
    shuffled = permutation_importance(
        model, x, y, scoring="neg_root_mean_squared_error", n_repeats=_SHUFFLES, random_state=seed
    )
    found = pd.DataFrame({"feature": x.columns}).assign(
        importance=model.feature_importances_.astype(float),
        permutation=shuffled.importances_mean,
        permutation_sd=shuffled.importances_std,
    )
    found["rank"] = found["importance"].rank(ascending=False, method="min").astype(int)
    return found.sort_values("rank", kind="stable")


def _dependence(model: BaseEstimator, x: pd.DataFrame, y: pd.Series, seed: int) -> pd.DataFrame:
    curves = []
    for name in ("similarity", "n_words"):
        grid = np.unique(np.quantile(x[name], np.linspace(0.02, 0.98, 25), method="nearest"))
        found = partial_dependence(model, x, [name], custom_values={name: grid}, method="brute")
        curves.append(pd.DataFrame({"feature": name, "value": grid, "predicted": found.average[0]}))
    return pd.concat(curves)


def _shap_values(model: BaseEstimator, x: pd.DataFrame) -> tuple:
    import shap  # slow to import

    explained = shap.TreeExplainer(model)(x)
    parts = pd.DataFrame(explained.values, columns=x.columns, dtype=float)
    return x, parts, float(np.ravel(explained.base_values)[0]), model.predict(x)


def shap_summary_figure(shap: Shap) -> Figure:
    return shap_swarm_figure(shap.parts.iloc[1:], shap.features.iloc[1:])


@styled
def dependence_figure(curves: pd.DataFrame, feature_set: str) -> Figure:
    groups = curves[curves["feature_set"] == feature_set].groupby(
        ["dataset", "feature"], sort=False
    )
    figure, axes = panels(len(groups), height=2.9, sharey=True)
    for panel, ((dataset, feature), rows) in zip(axes, groups, strict=True):
        for learner, curve in rows.groupby("learner", sort=False):
            panel.plot(curve["value"], curve["predicted"], "o-", ms=3, label=learner)
        panel.set(title=dataset, xlabel=feature, ylabel="Mean predicted rating")
    return shared_legend(figure)


@styled
def shap_dependence_figure(shap: Shap) -> Figure:
    figure, axes = panels(2, sharey=True)
    for panel, name in zip(axes, ("similarity", "n_words"), strict=True):
        panel.scatter(shap.features[name].iloc[1:], shap.parts[name].iloc[1:], s=9, alpha=0.7)
        panel.set(xlabel=name, ylabel=SHAP_AXIS)
    return figure


@styled
def one_score_figure(shap: Shap) -> Figure:
    parts = shap.parts.iloc[0].sort_values(key=abs)
    values = shap.features.iloc[0]
    names = [f"{name} = {values[name]:.3g}" if name in values else name for name in parts.index]
    figure, (panel,) = panels()
    bars = panel.barh(names, parts, color=[COLOURS[0 if part > 0 else 5] for part in parts])
    panel.bar_label(bars, fmt="%+.2f", padding=3)
    panel.use_sticky_edges = False
    panel.margins(x=0.15)
    panel.set_xlabel(SHAP_AXIS)
    return figure


def one_score(shap: Shap, show_text: bool) -> str:
    return explained_score(shap.rows.iloc[0], shap.parts.iloc[0], shap.average, show_text)


def importance_methods(study: Importance) -> str:
    explained = min(_SHAP_ROWS, len(study.cases[0].split.test))
    examined = methods.importance(study, _SHUFFLES, explained)
    return f"{methods.features(study)} {methods.tuning(study)} {examined}"
