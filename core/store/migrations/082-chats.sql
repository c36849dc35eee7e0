create table chats (
  id integer generated always as identity primary key,
  user_id integer not null references principals,
  -- Null until its first message gives it one.
  title text,
  mode text not null,
  permission text not null,
  provider text,
  object_id integer references objects on delete set null,
  -- The run that its next turn continues: its own last turn, or the run that it was made from.
  last_run_id integer references runs,
  -- The last run that was cleared from its history, and the last that was taken off its token counter.
  cleared_through integer not null default 0,
  counted_from integer not null default 0,
  created_at timestamptz not null default now(),
  updated_at timestamptz not null default now()
);
create index on chats (user_id, id);
create index on chats (last_run_id);

create table saved_prompts (
  id integer generated always as identity primary key,
  user_id integer not null references principals on delete cascade,
  name text not null,
  description text not null,
  prompt_text text not null
);
create index on saved_prompts (user_id, id);
