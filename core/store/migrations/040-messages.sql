create table messages (
  id integer generated always as identity primary key,
  type text not null check (type in ('informational', 'alert', 'approval-request')),
  title text not null,
  body text not null,
  -- Recipients are these users and groups, and everyone who holds this right...
  recipient_ids integer[] not null,
  recipient_right text,
  -- ...provided that they can read all of these objects.
  object_ids integer[] not null,
  -- The item that it is about, as a path: /approvals/7.
  link text,
  created_at timestamptz not null default now(),
  expires_at timestamptz not null
);
