def score_outside_rows(plan, threads):
    return {}
