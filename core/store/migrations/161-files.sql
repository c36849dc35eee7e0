-- The folders that may be reached on the nodes at or below an object, each as path[;ro][;nofollow].
create table file_roots (
  object_id integer primary key references objects on delete cascade,
  roots text[] not null
);

-- A file as it was read, secrets and all. A write names the version that it replaces.
create table file_versions (
  id integer generated always as identity primary key,
  node_id integer not null references objects on delete cascade,
  path text not null,
  digest bytea not null,
  sealed bytea not null,
  read_at timestamptz not null default now(),
  unique (node_id, digest)
);
