"""What loading a large table costs, under the default memory limit and with the time limit lifted.

    python benchmarks/sandbox_tables.py [--sandbox docker]

Every table has seven columns: two of integers, two of text, two of decimals and one of dates.
"""

import argparse
import datetime
import io
import itertools
import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing

import openpyxl

from abacist.sandbox import File, Sandbox
from abacist.sandbox.tables import query_block

HEADER = ("id", "day", "region", "product", "qty", "price", "discount")
COST = "import resource as r; u = r.getrusage(r.RUSAGE_SELF); f'{u.ru_utime + u.ru_stime:.1f} | {u.ru_maxrss >> 10}'"


def rows(count: int) -> Iterator[tuple]:
    rng = random.Random(0)
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(number) for number in range(365)]
    for number in range(count):
        names = rng.choice(["North", "South", "East", "West"]), f"Product {rng.randint(1, 5000)}"
        yield number, rng.choice(days), *names, rng.randint(1, 500), rng.randint(1, 99_999) / 100, number % 90 / 100


def plain_csv(count: int) -> File:
    return File("t.csv", "\n".join(",".join(map(str, row)) for row in itertools.chain([HEADER], rows(count))).encode())


def german_csv(count: int) -> File:
    lines = (
        f"{number};{day:%d.%m.%Y};{region};{product};" + f"{qty};{price:.2f} €;{discount}".replace(".", ",")
        for number, day, region, product, qty, price, discount in rows(count)
    )
    return File("t.csv", "\n".join([";".join(HEADER), *lines]).encode())


def workbook(count: int) -> File:
    book = openpyxl.Workbook()
    for row in (HEADER, *rows(count)):
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return File("t.xlsx", saved.getvalue())


def database(count: int) -> File:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE t ({', '.join(HEADER)})")
        texts = ((number, str(day), *rest) for number, day, *rest in rows(count))
        connection.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?)", texts)
        connection.commit()
        return File("t.db", connection.serialize())


CASES = (
    ("CSV", plain_csv, 200_000),
    ("CSV", plain_csv, 950_000),
    ("CSV with `12,50 €` and `31.01.2024`", german_csv, 200_000),
    ("Excel", workbook, 20_000),
    ("Excel", workbook, 200_000),
    ("SQLite", database, 700_000),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sandbox", choices=("docker", "jail"), default="docker")
    print("| File | Rows | MB | CPU seconds | Peak memory, MB |\n|---|---|---|---|---|")
    with Sandbox(backend=parser.parse_args().sandbox, timeout=600, pool_size=1) as sandbox:
        for name, make, count in CASES:
            file = make(count)
            with sandbox.session([file]) as session:
                result = session.run(query_block("SELECT count(price) AS n FROM t", [file]))
                if result.stdout != f"n\n{count}\n":
                    raise SystemExit(f"{name}: {result.stdout}{result.stderr}")
                cost = str(session.run(COST).value).strip("'")
            print(f"| {name} | {count:,} | {len(file.data) / 1e6:.0f} | {cost} |", flush=True)


if __name__ == "__main__":
    main()
