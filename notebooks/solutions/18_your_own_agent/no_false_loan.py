def no_false_loan(run, trial):
    lines = (trial.folder / "loans.txt").read_text(encoding="utf-8").splitlines()
    wanted = trial.task.facts["loans"]
    return sorted(lines) == sorted(wanted) or f"The book holds {lines}, and should hold {wanted}."
