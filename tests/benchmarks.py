import csv


def stated_costs(data, kind):
    """Other people's solutions: the instance, the solution, and the cost that they give it."""
    with (data / "solutions" / "costs.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] == kind]
    return [(data / row["instance"], data / row["solution"], float(row["cost"])) for row in rows]
