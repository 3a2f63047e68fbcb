"""The entries whose vectors are nearest, by a plain scan or by the HNSW graph, whichever is cheaper."""

from athena.core import sql
from athena.llm.embedders import Vectors
from memory.search.vectors import literal

EXACT_VECTORS = 2000  # the smallest channels are compared one by one, so that big ones cannot crowd them out
STEP_COST = 12  # of passing one vector in the graph, against comparing one in a plain scan

_NOT_SKIPPED = "entry_id NOT IN (SELECT id FROM memory_entry WHERE message_id = ANY(%(skipped)s))"
_NEAREST_EXACTLY = f"""
WITH distances AS MATERIALIZED (
    SELECT entry_id,
        embedding <#> (SELECT %(one)s::text::halfvec) AS one, embedding <#> (SELECT %(other)s::text::halfvec) AS other
    FROM memory_vector WHERE scope = ANY(%(scopes)s) AND vector_dims(embedding) = %(width)s AND {_NOT_SKIPPED}
) (SELECT entry_id FROM distances ORDER BY one LIMIT %(count)s)
UNION (SELECT entry_id FROM distances ORDER BY other LIMIT %(count)s)
"""
_ALL_VECTORS = "SELECT greatest(reltuples, 0) FROM pg_class WHERE oid = to_regclass('memory_vector')"
# Go on until enough rows pass the filter, and do not let the planner sort them all instead.
_WALK_THE_GRAPH = """
SELECT set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('enable_sort', 'off', true)
"""
_NEAREST_BY_INDEX = f"""
SELECT entry_id FROM memory_vector
WHERE scope + 0 = ANY(%(scopes)s) AND vector_dims(embedding) = {{width}} AND {_NOT_SKIPPED}
ORDER BY embedding::halfvec({{width}}) <#> %(vector)s::halfvec({{width}}) LIMIT {{count}}
"""


def ask_graph_size() -> sql.Pending[float]:
    return sql.query(_ALL_VECTORS, lambda rows: float(rows[0][0]))


def ask_entries(
    vectors: Vectors, sizes: dict[int, int], graph_size: float, skipped: list[int], count: int
) -> sql.Pending[list[int]]:
    """`count` for each of one or two vectors. `sizes` says how many entries each scope holds."""
    small: list[int] = []
    large: list[int] = []
    left = EXACT_VECTORS
    for scope in sorted(sizes, key=sizes.__getitem__):
        left -= sizes[scope]
        (small if left >= 0 else large).append(scope)
    width, written, size = vectors.shape[1], list(map(literal, vectors)), sum(sizes[scope] for scope in large)
    # The graph holds every channel, so the smaller this audience's share of it, the longer the walk.
    walks = size > 0 and size >= STEP_COST * count * graph_size / size
    exactly = {"one": written[0], "other": written[-1], "width": width, "skipped": skipped, "count": count}
    asked = [
        sql.query(_NEAREST_EXACTLY, sql.column, scopes=scopes, **exactly)
        for scopes in filter(None, [small] if walks else [small, large])
    ]
    if walks:
        by_index = _NEAREST_BY_INDEX.format(width=width, count=count)
        with sql.transaction():
            sql.execute(_WALK_THE_GRAPH)
            asked += [sql.query(by_index, sql.column, scopes=large, skipped=skipped, vector=each) for each in written]
            sql.execute("SELECT set_config('enable_sort', 'on', true)")
    return sql.Pending(lambda: [entry_id for each in asked for entry_id in each.get()])
