"""Agreement, reliability, validity, intervals and review curves."""
