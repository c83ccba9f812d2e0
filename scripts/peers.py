"""Sum a directory of dumps with a general-purpose tool, and print `key:sum` lines.

usage: peers.py polars|duckdb DIRECTORY
"""

import sys
from typing import Any


def with_polars(pattern: str) -> list[tuple[Any, ...]]:
    import polars as pl

    schema = {"key": pl.String, "count": pl.String}
    lines = pl.scan_csv(pattern, separator=":", has_header=False, schema=schema, quote_char=None)
    counts = pl.col("count").str.strip_chars().cast(pl.UInt64)
    return lines.group_by(pl.col("key").str.strip_chars()).agg(counts.sum()).collect(engine="streaming").rows()


def with_duckdb(pattern: str) -> list[tuple[Any, ...]]:
    import duckdb

    query = """
        SELECT trim(key), sum(count)
        FROM read_csv(?, delim=':', header=false, auto_detect=false, columns={'key': 'VARCHAR', 'count': 'UBIGINT'})
        GROUP BY 1
    """
    duckdb.execute("SET enable_progress_bar = false")
    return duckdb.execute(query, [pattern]).fetchall()


if __name__ == "__main__":
    _, peer, directory = sys.argv
    for key, total in {"polars": with_polars, "duckdb": with_duckdb}[peer](f"{directory}/*.txt"):
        print(f"{key}:{total}")
