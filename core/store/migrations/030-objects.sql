create table credentials (
  id integer generated always as identity primary key,
  name text,
  username text not null,
  -- Sealed JSON: password, privateKey, passphrase, enablePassword (which also serves sudo).
  secret bytea not null,
  created_at timestamptz not null default now(),
  updated_at timestamptz not null default now()
);

create table objects (
  id integer generated always as identity primary key,
  class text not null check (class in ('container', 'node', 'interface')),
  name text not null,
  parent_id integer references objects,
  -- The ids from the root down to this object, so that a subtree or an inherited right is one index scan.
  path integer[] not null,
  aliases text[] not null default '{}',
  tags text[] not null default '{}',
  address text,
  platform text,
  -- Inherited from the nearest container where null.
  credential_id integer references credentials,
  -- How to reach a node: port, jumpHostId, legacyAlgorithms, consoleServer.
  ssh jsonb not null default '{}',
  created_at timestamptz not null default now()
);
create index on objects using gin (path);
create index on objects (parent_id);
create unique index on objects (lower(name)) where class = 'node';

create table grants (
  principal_id integer not null references principals on delete cascade,
  object_id integer not null references objects on delete cascade,
  rights text[] not null,
  primary key (principal_id, object_id)
);
create index on grants (object_id);

insert into objects (class, name, path) values ('container', 'Infrastructure', '{1}');
insert into grants select id, 1, '{read}' from principals where name = 'ai-operator';
