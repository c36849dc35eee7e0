-- A node uses its own, or else that of the nearest container that has one.
create table snmp_logins (
  object_id integer primary key references objects on delete cascade,
  -- version, port, username, authProtocol, privProtocol, context.
  settings jsonb not null,
  -- Sealed JSON: community, authPassword, privPassword.
  secret bytea not null,
  updated_at timestamptz not null default now()
);
