-- The latest snapshot of each node, and when the next one is due.
create table snapshots (
  node_id integer primary key references objects on delete cascade,
  taken_at timestamptz,
  -- Compressed JSON. It is null until a snapshot succeeds.
  content bytea,
  requested_at timestamptz,
  reason text
);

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
