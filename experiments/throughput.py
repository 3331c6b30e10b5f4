"""Time one study with one job and with two, starting the workers included."""

import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from instances import RESULTS
from records import record

from boa.domains.formats import write_example
from boa.study import markdown, run_study


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--generations", type=int, default=800)
    parser.add_argument("--results", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    methods = {"boa": {"method": "boa", "generations": arguments.generations}}
    rows = []
    with TemporaryDirectory() as folder:
        ward = Path(folder, "ward.json")
        write_example("weekly", ward)
        run_study({"ward": ward}, {"boa": {"method": "boa", "generations": 1}}, 1, jobs=1)
        for jobs in (1, 2):
            started = time.perf_counter()
            kept = Path(folder, f"kept-{jobs}")
            runs = run_study({"ward": ward}, methods, arguments.seeds, jobs=jobs, folder=kept).runs
            seconds = time.perf_counter() - started
            rows.append([jobs, len(runs), runs["cost"].sum(skipna=False), seconds])
    table = pd.DataFrame(rows, columns=["jobs", "runs", "total_cost", "seconds"])
    table = table.assign(throughput=table["seconds"][0] / table["seconds"]).round(2)
    record(arguments.results / "throughput.csv", table, ["jobs"])
    print(markdown(table))


if __name__ == "__main__":
    main()
