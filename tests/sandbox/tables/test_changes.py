"""What SQL made or changed outlasts its session."""

import pickle

from abacist.sandbox.runner.tables import blocks
from abacist.sandbox.runner.tables.database import Database
from tests.sandbox.tables.test_workbooks_and_databases import database


def new_session(folder):
    state = pickle.loads(pickle.dumps(blocks.save_state()))
    folder.database = Database(folder.path)
    blocks.restore_state(state)


def test_reading_leaves_nothing_to_save(folder):
    folder.add("t.csv", "a,x\np,1\nq,2\nTotal,3\n").add("d.db", database("CREATE TABLE a (x)")).query("SELECT * FROM t")
    assert blocks.save_state() is None


def test_changes_are_carried_over_and_not_made_again(folder):
    folder.add("t.csv", "x\n1\n2\n").add("old.csv", "x\n5\n").add("d.db", database("CREATE TABLE a (x)"))
    folder.query(
        "UPDATE t SET x = x * 10; CREATE INDEX i ON t (x); CREATE TABLE r AS SELECT random() AS n; "
        "CREATE TEMP VIEW v AS SELECT count(*) AS c FROM d; ALTER TABLE old RENAME TO new"
    )
    query = "SELECT sum(t.x), n, c, new.x, (SELECT count(*) FROM sqlite_master) FROM t, r, v, new"
    before = folder.query(query)
    for sessions in (1, 2):
        for _ in range(sessions):
            new_session(folder)
        assert folder.query(query) == before


def test_a_file_that_was_replaced_gives_its_own_rows(folder):
    folder.add("t.csv", "x\n1\n2\n").query("UPDATE t SET x = 0")
    new_session(folder)
    assert folder.add("t.csv", "x\n3\n4\n").rows() == [(3,), (4,)]
