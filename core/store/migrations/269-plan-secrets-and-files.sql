-- Values that a plan refers to by name, such as an SNMP community.
create table secrets (
  id integer generated always as identity primary key,
  name text not null unique,
  -- Sealed JSON.
  secret bytea not null,
  -- Where its characters are harmless: in any command, in a network device's command, or only in a file.
  fits text not null check (fits in ('shell', 'cli', 'file')),
  -- The users and groups that may use it, besides admins.
  principal_ids integer[] not null,
  -- When the value was last set.
  updated_at timestamptz not null default now()
);
create trigger retire_secret after update of secret or delete on secrets
  for each row execute function retire_secret();
call announce_changes('secrets', 'secrets');

-- A plan's file edit, as worked out from the file that was read on one node.
create table change_files (
  change_id integer not null references changes on delete cascade,
  node_id integer not null,
  position integer not null,
  edit json not null,
  -- Sealed: the file's own secrets that stand in the edited lines, by placeholder.
  secrets bytea not null,
  primary key (change_id, node_id, position)
);
