"""The methods texts of the first release's notebooks 03, 04, 08 and 10, and the last's contest."""

from sklearn.model_selection import GridSearchCV, KFold

from dtscore.features.spaces import Space
from dtscore.modeling.design import Design
from dtscore.reporting.wording import joined
from dtscore.studies.approaches.approach_findings import approaches_methods, robustness_methods
from dtscore.studies.approaches.contest import Approaches, Contest, compare_approaches
from dtscore.studies.approaches.earlier_scorers import (
    NearestCluster,
    SemanticDistance,
    StepwiseSurface,
)
from dtscore.studies.buczak.comparison import Comparison
from dtscore.studies.buczak.methods import features, identifiers, resampling, transfer, tuning


def study1_methods(comparison: Comparison) -> str:
    return _paragraph(comparison, resampling(comparison))


def study2_methods(study: Design) -> str:
    return _paragraph(study, transfer())


def methods(plan: Comparison, encoder: str, altered: int) -> str:
    procedure = f"{approaches_methods()} {resampling(plan)} {robustness_methods(altered)}"
    return _paragraph(plan, procedure, f"the encoder {encoder}")


def _paragraph(design: Design, procedure: str, *more: str) -> str:
    used = joined([*more, *identifiers(design)])
    return f"{features(design)} {tuning(design)} {procedure} The analysis used {used}."


def run_contest(study: Comparison, others: Approaches, n_altered: int) -> Contest:
    return compare_approaches(study, _earlier, others, n_altered)


def _earlier(space: Space, seed: int) -> Approaches:
    inner = KFold(3, shuffle=True, random_state=seed)
    sizes = {"size": [3, 10, 30]}
    return {
        "additive distance": SemanticDistance(space, "additive"),
        "multiplicative distance": SemanticDistance(space, "multiplicative"),
        "IDF distance": SemanticDistance(space, "idf"),
        "nearest cluster": GridSearchCV(
            NearestCluster(space), sizes, scoring="neg_mean_squared_error", cv=inner
        ),
        "stepwise surface": StepwiseSurface(),
    }
