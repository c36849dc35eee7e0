-- The latest snapshot of each node, and what decides when the next one is due.
create table snapshots (
  node_id integer primary key references objects on delete cascade,
  -- These three are null until a snapshot succeeds.
  first_taken_at timestamptz,
  taken_at timestamptz,
  -- Compressed and sealed. The configuration is not in it, but in the backup.
  content bytea,
  backup_id integer references config_backups on delete set null,
  -- When the slow parts were last read too.
  complete_at timestamptz,
  attempted_at timestamptz,
  -- How many attempts in a row gave nothing.
  failures integer not null default 0,
  problem text,
  requested_at timestamptz,
  reason text
);
create index on snapshots (backup_id);

-- One row for each fact that differed between two snapshots.
create table state_changes (
  id bigint generated always as identity primary key,
  last_seen_at timestamptz not null,
  first_seen_at timestamptz not null,
  node_id integer not null references objects on delete cascade,
  part text not null,
  nature text not null check (nature in ('setting', 'state')),
  component text not null,
  key text not null,
  before text,
  after text
);
create index on state_changes (node_id, first_seen_at);
create index on state_changes (first_seen_at);

-- The log lines in which a node said that its configuration was changed. Logs themselves are kept for less long.
create table configuration_notices (
  id bigint generated always as identity primary key,
  node_id integer not null references objects on delete cascade,
  time timestamptz not null,
  message text not null
);
create index on configuration_notices (node_id, time);

create index on ledger (node_id, sent_at);

call announce_changes('state_changes', 'snapshots');

call ask_admins('Snapshots.IntervalHours', '0');
