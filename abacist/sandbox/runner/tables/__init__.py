"""A session's files as SQLite tables. Like the rest of the runner, it is compiled only when it is first imported.

A file goes through a reader (`delimited` or `workbooks`), `layout`, `survey`, `columns` and `totals`, led by `loading`.
A query goes through `statements`, then `hints` or `pitfalls`, and `display` or `frames`. Both start in `blocks`.
"""
