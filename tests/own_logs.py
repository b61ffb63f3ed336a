"""Logs of an invented program, which no reader knows."""

TIMES = {1: 160, 8: 21, 16: 14, 32: 12}  # E is 160 / (16 × 14) = 0.71 on 16 cores, and 0.42 on 32.
RECIPE = {"time": "Total wall time: {}", "ranks": "Running on {} ranks", "threads": "with {} threads"}
SECTION = "[logs.heat]\n" + "".join(f'{key} = "{text}"\n' for key, text in RECIPE.items())


def log(ranks, seconds):
    return (
        "HEAT 2.1, a solver for the heat equation\n"
        f"Running on {ranks} rank{'s' if ranks > 1 else ''} with 1 thread each\n"
        "step 100: residual 3.1e-04\n"
        "step 200: residual 2.2e-07\n"
        "step 300: residual 1.2e-09\n"
        f"Total CPU time: {ranks * seconds * 0.98:.2f} s\n"
        f"Total wall time: {seconds:.2f} s\n"
    )
