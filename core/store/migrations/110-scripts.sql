create table scripts (
  id integer generated always as identity primary key,
  name text not null,
  description text not null,
  source text not null,
  saved_by integer not null references principals,
  saved_at timestamptz not null default now()
);
create unique index on scripts (lower(name));
call announce_changes('scripts', 'scripts');

-- When set, this script takes the model's place.
alter table runs add column script json;
alter table tasks add column script json;
-- The time that a one-off schedule was set for. Unlike due_at, it stays once that has passed.
alter table tasks add column set_for timestamptz;

create table host_commands (
  id integer generated always as identity primary key,
  name text not null unique,
  description text not null,
  -- Empty for every platform.
  platforms text[] not null,
  -- Null for every node. The command goes with its subtree, so that it never comes to apply more widely.
  under_id integer references objects on delete cascade,
  template text not null,
  parameters json not null
);
call announce_changes('host_commands', 'scripts');
