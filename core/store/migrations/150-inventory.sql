-- The last attempt to read each part of a node, such as its interfaces or its ARP table.
create table collections (
  node_id integer not null references objects on delete cascade,
  part text not null,
  attempted_at timestamptz not null default now(),
  collected_at timestamptz,
  -- Why the last attempt failed; null if it did not.
  problem text,
  primary key (node_id, part)
);

create table node_facts (
  node_id integer primary key references objects on delete cascade,
  hostname text,
  vendor text,
  model text,
  serial text,
  os_version text
);
create index on node_facts (lower(hostname));

create table hardware_components (
  id bigint generated always as identity primary key,
  node_id integer not null references objects on delete cascade,
  name text not null,
  description text,
  model text,
  serial text,
  chassis boolean not null
);
create index on hardware_components (node_id);

create table software_packages (
  id bigint generated always as identity primary key,
  node_id integer not null references objects on delete cascade,
  name text not null,
  version text
);
create index on software_packages (node_id);
create index on software_packages (lower(name) text_pattern_ops);

create table interface_details (
  object_id integer primary key references objects on delete cascade,
  -- Equal for all spellings of the device's name for it.
  key text not null,
  state text not null check (state in ('up', 'down', 'disabled', 'unknown', 'absent')),
  description text,
  mac macaddr,
  addresses inet[] not null,
  seen_at timestamptz not null default now()
);
create index on interface_details (mac);
create index on interface_details using gin (addresses) with (fastupdate = off);

create table config_backups (
  id integer generated always as identity primary key,
  node_id integer not null references objects on delete cascade,
  taken_at timestamptz not null default now(),
  lines integer not null,
  -- The redacted text, sealed.
  content bytea not null
);
create index on config_backups (node_id, id);
