def test_the_shares_are_those_counted_by_hand(run, tmp_path):
    trials = [("target", "yes", 0.95), ("nontarget", "yes", 0.97), ("target", "unsure", 0.3), ("nontarget", "no", 0.0)]
    for column, name in enumerate(("trials", "decisions", "probabilities")):
        (tmp_path / name).write_text("".join(f"m c{n} {row[column]}\n" for n, row in enumerate(trials)))
    said = run("local/measure_decisions.py", f"--plot={tmp_path}/plot.png", tmp_path / "trials", tmp_path).stdout
    assert said.splitlines() == [
        "yes right: 50.0% of 2",
        "found: 50.0% of 2",
        "found or unsure: 100.0% of 2",
        "strangers unsure: 0.0% of 2",
        "given 20% to 50%: 30% on average, and 100% right, of 1",
        "given 90% to 100%: 96% on average, and 50% right, of 2",
    ]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
