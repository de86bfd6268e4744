"""The review loop: which rows a person should rate, and what their ratings change."""

import hashlib
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from dtscore.datasets import ReadOptions, Responses, read_responses
from dtscore.datasets.account import Account, counted
from dtscore.datasets.scored import HUMAN_RATING
from dtscore.errors import InputError
from dtscore.features.text import twin_key
from dtscore.stats.metrics import correlation, rmse
from dtscore.stats.rescaling import fit_scale_map
from dtscore.stats.review_curves import least_confident

SHEET_ID = "sheet_id"
_SEED = 1  # a file that is scored again gets the same audit
_AUDIT_ROWS, _AUDIT_SHARE = 50, 0.2
FEWEST_AUDITED = 20
# Someone who rates only the flagged rows rates part of the audit too, and that part is not fair.
_AUDIT_DONE = 0.8


def review_reasons(assessed: pd.DataFrame, share: float) -> pd.Series:
    """Why each row should be checked, or nothing. Non-answers are flagged whatever the share."""
    doubtful = least_confident(assessed["expected_error"], share)
    cause = np.select(
        [assessed["unfamiliar"], ~assessed["known_prompt"]],
        ["unlike the training responses", "new prompt"],
        "similar responses vary in rating",
    )
    reasons = pd.Series(np.char.add("low confidence: ", cause), assessed.index).where(doubtful, "")
    suspect = assessed["non_answer"] != ""
    return reasons.mask(suspect, "likely non-answer: " + assessed["non_answer"])


def draw_audit(earlier: pd.DataFrame, size: int | None) -> pd.Series:
    """A uniform sample of the scored rows. One that was drawn before stays, and can be enlarged."""
    random = np.random.default_rng(_SEED)
    audit = earlier.get("audit", pd.Series(False, earlier.index)).copy()
    if audit.any():
        if "originality" in earlier:  # rows added since then get the same chance
            added = earlier["originality"].isna() & ~audit
            audit |= added & (random.random(len(audit)) < audit[~added].mean())
    elif size is None:
        size = min(_AUDIT_ROWS, math.ceil(_AUDIT_SHARE * len(audit)))
    more = max((size or 0) - audit.sum(), 0)
    audit.loc[random.permutation(audit.index[~audit])[:more]] = True
    return audit


def blind_sheet(rows: pd.DataFrame) -> pd.DataFrame:
    """The responses to rate, each once, shuffled, and with no hint of why they were chosen."""
    sheet = rows[["prompt", "response"]].assign(**{HUMAN_RATING: np.nan})
    sheet.insert(0, SHEET_ID, _sheet_ids(rows))
    return sheet.drop_duplicates(SHEET_ID).sample(frac=1, random_state=_SEED, ignore_index=True)


def with_sheet(responses: Responses, path: str | Path, options: ReadOptions) -> Responses:
    """The responses with the ratings of a filled-in sheet, where they have none of their own."""
    sheet = read_responses(path, options.model_dump(include={"scale", "missing", "invalid"}))
    if SHEET_ID not in sheet.rows or HUMAN_RATING not in sheet.typed:
        raise InputError(
            f"{path} needs the columns {SHEET_ID} and {HUMAN_RATING}, as --to-rate writes them."
        )
    typed = sheet.earlier.assign(typed=sheet.typed[HUMAN_RATING], invalid=sheet.tidy["invalid"])
    typed = typed.set_index(sheet.rows[SHEET_ID].str.strip()).query("typed != ''")
    ids = _sheet_ids(responses.tidy)
    if typed.index.has_duplicates:
        twice = typed.index[typed.index.duplicated()][0]
        raise InputError(f"{path} rates {twice} twice. Keep one rating for each {SHEET_ID}.")
    strangers = (~typed.index.isin(ids)).sum()
    if strangers == len(typed):
        raise InputError(f"{path} has no rating of any of these responses. Is it the right sheet?")
    source = responses.source
    source["warnings"] += sheet.source["warnings"]
    if strangers:
        source["warnings"].append(f"{counted(strangers, 'rating')} in the sheet fit no response.")
    own = responses.typed.get(HUMAN_RATING, pd.Series("", ids.index))
    found, free = typed.reindex(ids).set_axis(ids.index), (own == "") & ids.isin(typed.index)
    ratings = found[HUMAN_RATING].where(free, responses.earlier.get(HUMAN_RATING))
    invalid = responses.tidy["invalid"] | (free & found["invalid"].eq(True))
    return replace(
        responses,
        tidy=responses.tidy.assign(invalid=invalid),
        earlier=responses.earlier.assign(**{HUMAN_RATING: ratings}),
        typed=responses.typed.assign(**{HUMAN_RATING: own.mask(free, found["typed"])}),
        paths=[*responses.paths, *sheet.paths],
    )


def final_scores(
    rows: pd.DataFrame, model_scale: np.ndarray, scale: tuple[float, float] | None, account: Account
) -> pd.Series:
    """Human ratings where there are any; elsewhere the machine's, mapped as the audit shows."""
    human, machine = rows[HUMAN_RATING], rows["originality"].mask(rows["invalid"])
    if human.isna().all():
        return machine
    account.notes.append(f"Used {counted(human.count(), 'human rating')} in final_score.")
    lowest, highest = model_scale
    same_units = (
        tuple(model_scale) == scale if scale else human.dropna().between(lowest, highest).all()
    )
    audit = rows[rows["audit"] & ~rows["invalid"]]
    rated = audit.dropna(subset=HUMAN_RATING)
    needed = max(FEWEST_AUDITED, math.ceil(_AUDIT_DONE * len(audit)))
    if len(rated) < needed:
        account.notes.append(
            f"The audit has {len(rated)} of its {len(audit)} rows rated. Accuracy and a mapping to "
            f"your scale need {needed}"
            + ("; enlarge it with --audit." if needed > len(audit) else ".")
        )
        if not same_units:
            account.warnings.append(
                f"Your ratings are not on the model's scale of {lowest:g} to {highest:g}, so "
                "final_score mixes two scales until the audit is rated."
            )
        return human.fillna(machine)

    pair = rated["originality"], rated[HUMAN_RATING]
    line = fit_scale_map(*pair) if same_units else fit_scale_map(*pair, prior_ratings=0)
    account.notes.append(_audit_accuracy(rated, same_units))
    if line.slope == 0 or pair[1].nunique() == 1:
        account.warnings.append(
            "The audit's ratings do not rise with the machine's scores, so these were not mapped "
            "to your scale. Do not rely on them."
        )
        return human.fillna(machine)
    account.notes.append(
        f"The other scores were mapped to your scale as {line.intercept:.2f} + {line.slope:.2f} × "
        "originality."
    )
    ends = scale or (model_scale if same_units else (human.min(), human.max()))
    return human.fillna(pd.Series(line(machine), rows.index).clip(*ends).round(2))


def _audit_accuracy(rated: pd.DataFrame, same_units: bool) -> str:
    machine, human, found = rated["originality"], rated[HUMAN_RATING], []
    if not np.isnan(r := correlation(machine, human)):
        low, high = stats.pearsonr(machine, human).confidence_interval()
        found.append(f"r = {r:.2f} (95% interval {low:.2f} to {high:.2f})")
    if same_units:
        held = human.between(rated["originality_low"], rated["originality_high"]).mean()
        found.append(f"RMSE = {rmse(machine, human):.2f}; {held:.0%} lie within their intervals")
    return f"On the {len(human)} rated audit rows, {' and '.join(found) or 'r is undefined'}."


def _sheet_ids(rows: pd.DataFrame) -> pd.Series:
    # A key survives a spreadsheet that turns "1/2" into a date, and any sorting of either file.
    keys = map(twin_key, rows["prompt"], rows["response"])
    ids = pd.Series(
        [f"r{hashlib.sha256(key.encode()).hexdigest()[:12]}" for key in keys], rows.index
    )
    return ids.where(rows["response"] != "")
