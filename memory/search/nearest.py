"""The entries whose vectors are nearest, by a plain scan or by the HNSW graph, whichever is cheaper."""

from typing import Any

from django.db import connection, transaction

from athena.core.statements import run
from athena.llm.embedders import Vectors
from memory.search.vectors import literal

EXACT_VECTORS = 2000  # the smallest channels are compared one by one, so that big ones cannot crowd them out
STEP_COST = 12  # of passing one vector in the graph, against comparing one in a plain scan

_SKIPPED = "SELECT id FROM memory_entry WHERE message_id = ANY({}::bigint[])"
_NEAREST_EXACTLY = f"""
WITH distances AS MATERIALIZED (
    SELECT entry_id, embedding <#> (SELECT $1::text::halfvec) AS one, embedding <#> (SELECT $2::text::halfvec) AS other
    FROM memory_vector WHERE scope = ANY($3::bigint[]) AND vector_dims(embedding) = $4::int
    AND entry_id NOT IN ({_SKIPPED.format("$5")})
) (SELECT entry_id FROM distances ORDER BY one LIMIT $6::int)
UNION (SELECT entry_id FROM distances ORDER BY other LIMIT $6::int)
"""
_ALL_VECTORS = "SELECT greatest(reltuples, 0) FROM pg_class WHERE oid = to_regclass('memory_vector')"
# Go on until enough rows pass the filter, and do not let the planner sort them all instead.
_WALK_THE_GRAPH = """
SELECT set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('enable_sort', 'off', true)
"""
_NEAREST_BY_INDEX = f"""
SELECT entry_id FROM memory_vector WHERE scope + 0 = ANY(%s) AND vector_dims(embedding) = {{width}}
AND entry_id NOT IN ({_SKIPPED.format("%s")})
ORDER BY embedding::halfvec({{width}}) <#> %s::halfvec({{width}}) LIMIT %s
"""


def entries(vectors: Vectors, sizes: dict[int, int], skipped: list[int], count: int) -> list[int]:
    """`count` for each of one or two vectors. `sizes` says how many entries each scope holds."""
    small: list[int] = []
    large: list[int] = []
    left = EXACT_VECTORS
    for scope in sorted(sizes, key=sizes.__getitem__):
        left -= sizes[scope]
        (small if left >= 0 else large).append(scope)
    width, written = vectors.shape[1], list(map(literal, vectors))

    def exactly(scopes: list[int]) -> list[tuple[Any, ...]]:
        return run(_NEAREST_EXACTLY, written[0], written[-1], scopes, width, skipped, count) if scopes else []

    found, size = exactly(small), sum(sizes[scope] for scope in large)
    # The graph holds every channel, so the smaller this audience's share of it, the longer the walk.
    if not large or size < STEP_COST * count * run(_ALL_VECTORS)[0][0] / size:
        found += exactly(large)
    else:
        with transaction.atomic():
            _rows(_WALK_THE_GRAPH)
            for vector in written:
                found += _rows(_NEAREST_BY_INDEX.format(width=width), large, skipped, vector, count)
            _rows("SELECT set_config('enable_sort', 'on', true)")
    return [entry_id for (entry_id,) in found]


def _rows(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())
