create table credentials (
  id integer generated always as identity primary key,
  -- A shared credential has a name. One that was given with an object has an owner instead.
  name text,
  username text not null,
  -- Sealed JSON: password, privateKey, passphrase, enablePassword (which also serves sudo).
  secret bytea not null,
  created_at timestamptz not null default now(),
  updated_at timestamptz not null default now()
);
create unique index on credentials (lower(name));

create table objects (
  id integer generated always as identity primary key,
  class text not null check (class in ('container', 'node', 'interface')),
  name text not null,
  parent_id integer references objects on delete cascade,
  -- The ids from the root down to this object, so that a subtree or an inherited right is one index scan.
  path integer[] not null,
  aliases text[] not null default '{}',
  tags text[] not null default '{}',
  description text not null default '',
  address text,
  platform text,
  -- Inherited from the nearest container where null.
  credential_id integer references credentials,
  -- How to reach a node: port, jumpHostId, legacyAlgorithms, consoleServer.
  ssh jsonb not null default '{}',
  -- An unmanaged object is not polled, and its alarms count toward no status or digest.
  managed boolean not null default true,
  created_at timestamptz not null default now()
);
-- Without fastupdate, as every lookup would read the whole pending list that an import leaves.
create index on objects using gin (path) with (fastupdate = off);
create index on objects (parent_id);
create index on objects (credential_id) where credential_id is not null;
create index on objects ((ssh -> 'jumpHostId')) where ssh ? 'jumpHostId';
create unique index on objects (lower(name)) where class = 'node';
create unique index on objects (parent_id, class, lower(name)) where class <> 'node';

-- Every text that refers to an object, in lower case.
create function lookup_keys(name text, aliases text[], address text) returns text[]
  language sql immutable parallel safe
  return array(select lower(key) from unnest(aliases || name || address) as key where key is not null);
create index on objects using gin (lookup_keys(name, aliases, address)) with (fastupdate = off);

alter table credentials add owner_id integer unique references objects on delete cascade;

create table grants (
  principal_id integer not null references principals on delete cascade,
  object_id integer not null references objects on delete cascade,
  rights text[] not null,
  primary key (principal_id, object_id)
);
create index on grants (object_id);

create table responsible_users (
  object_id integer not null references objects on delete cascade,
  principal_id integer not null references principals on delete cascade,
  position integer not null,
  primary key (object_id, principal_id)
);

-- What models remember about an object.
create table object_ai_data (
  object_id integer not null references objects on delete cascade,
  key text not null,
  value text not null,
  author_id integer references principals on delete set null,
  updated_at timestamptz not null default now(),
  primary key (object_id, key)
);

insert into objects (class, name, path) values ('container', 'Infrastructure', '{1}');
insert into grants select id, 1, '{read}' from principals where name = 'ai-operator';
