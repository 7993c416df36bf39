"""A new site gets today's tables at once. They are those that the migrations would have made, one by one."""

import os
import re
import sys

from tests.deployments import Deployment

DESCRIPTIONS = {
    "sqlite": [
        """SELECT t.name, c.name, c.type, c."notnull", c.dflt_value, c.pk
           FROM sqlite_master t, pragma_table_info(t.name) c""",
        """SELECT t.name, k."table", k."from", k."to" FROM sqlite_master t, pragma_foreign_key_list(t.name) k""",
        """SELECT t.name, i."unique", i.partial, (SELECT group_concat(name) FROM pragma_index_info(i.name))
           FROM sqlite_master t, pragma_index_list(t.name) i""",
        "SELECT name FROM sqlite_master WHERE type != 'index'",
    ],
    "postgresql": [
        """SELECT table_name, column_name, udt_name, character_maximum_length, is_nullable, column_default, is_identity
           FROM information_schema.columns WHERE table_schema = 'public'""",
        "SELECT regexp_replace(indexdef, 'INDEX \\S+', '') FROM pg_indexes WHERE schemaname = 'public'",
        "SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype != 'n'",
        "SELECT tgname FROM pg_trigger WHERE NOT tgisinternal",
    ],
}


def described(site):
    kind = "postgresql" if site.postgres else "sqlite"
    found = [sorted(site.query(statement), key=repr) for statement in DESCRIPTIONS[kind]]
    if kind == "sqlite":
        text = " ".join(sql for (sql,) in site.query("SELECT sql FROM sqlite_master WHERE sql NOT NULL"))
        found.append(sorted(re.findall(r'CONSTRAINT "\w+"', text)))
    tables = sorted({table for table, *_ in found[0] if not table.startswith("sqlite_")})
    return [*found, site.query(" UNION ALL ".join(f"SELECT '{table}', count(*) FROM {table}" for table in tables))]


def test_a_new_site_has_the_tables_and_rows_of_a_migrated_one(tmp_path, request):
    on_postgresql = os.environ.get("RUNPOOL_TEST_DATABASE") == "postgresql"
    postgres = request.getfixturevalue("postgres") if on_postgresql else None
    new, migrated = (Deployment(tmp_path / name, postgres) for name in ("new", "migrated"))
    migrated.files.parent.mkdir()
    migrated.run("manage.py", "migrate", "--skip-checks", program=sys.executable)
    new.attempt("reset", "nobody@example.org")
    for ours, theirs in zip(described(new), described(migrated), strict=True):
        assert ours == theirs
