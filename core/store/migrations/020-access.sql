-- Users and groups share one table, so that a grant or a recipient can be either.
create table principals (
  id integer generated always as identity primary key,
  kind text not null check (kind in ('user', 'group')),
  name text not null,
  email text,
  -- Null for groups, and for accounts that cannot log in.
  password_hash text,
  rights text[] not null default '{}',
  enabled boolean not null default true,
  built_in boolean not null default false,
  created_at timestamptz not null default now()
);
create unique index on principals (lower(name));

create table memberships (
  user_id integer not null references principals on delete cascade,
  group_id integer not null references principals on delete cascade,
  primary key (user_id, group_id)
);
create index on memberships (group_id);

insert into principals (kind, name, rights, built_in) values ('user', 'ai-operator', '{use-assistant}', true);
