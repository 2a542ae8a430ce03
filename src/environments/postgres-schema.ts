// What no table's rows show: a dropped index, a disabled trigger, a new privilege.
import type pg from "pg";
import { isUsers } from "./postgres-clock.js";

const DEFINITIONS = `WITH own AS (SELECT oid, oid::regclass AS name, relkind, relacl, relrowsecurity FROM pg_class c
    WHERE ${isUsers("c.oid", "relnamespace")})
  SELECT CASE WHEN relkind IN ('i', 'I') THEN pg_get_indexdef(oid)
      ELSE concat_ws(' ', CASE relkind WHEN 'S' THEN 'sequence' WHEN 'c' THEN 'type' WHEN 'v' THEN 'view' ELSE 'table' END,
        name, 'AS' || pg_get_viewdef(oid), relacl, CASE WHEN relrowsecurity THEN 'with row security' END) END AS text
    FROM own
  UNION ALL SELECT concat_ws(' ', 'column', name || '.' || attname, format_type(atttypid, atttypmod),
      CASE WHEN attnotnull THEN 'NOT NULL' END, 'DEFAULT ' || pg_get_expr(adbin, adrelid), attacl)
    FROM own JOIN pg_attribute ON attrelid = own.oid LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped
  UNION ALL SELECT format('constraint on %s: %s', name, pg_get_constraintdef(k.oid))
    FROM own JOIN pg_constraint k ON conrelid = own.oid
  UNION ALL SELECT concat_ws(' ', CASE tgenabled WHEN 'D' THEN 'disabled:' END, pg_get_triggerdef(t.oid))
    FROM own JOIN pg_trigger t ON tgrelid = own.oid WHERE NOT tgisinternal OR tgenabled = 'D'
  UNION ALL SELECT concat_ws(' ', 'policy', policyname, 'on', tablename, permissive, cmd, roles, qual, with_check)
    FROM pg_policies
  UNION ALL SELECT format('value %L of %s', enumlabel, enumtypid::regtype) FROM pg_enum
  UNION ALL SELECT concat_ws(' ', pg_get_functiondef(p.oid), proacl) FROM pg_proc p
    WHERE prokind IN ('f', 'p') AND ${isUsers("p.oid", "pronamespace")}`;

export async function readSchema(client: pg.Client): Promise<Set<string>> {
  return new Set((await client.query(DEFINITIONS)).rows.map(({ text }) => text).sort());
}
