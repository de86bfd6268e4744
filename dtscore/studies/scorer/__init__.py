"""The reports of `dtscore score` and `dtscore train`. Notebooks 9 and 11."""
