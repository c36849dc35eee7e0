create table maintenance (
  id integer generated always as identity primary key,
  object_id integer not null references objects on delete cascade,
  user_id integer references principals on delete set null,
  reason text not null,
  starts_at timestamptz not null,
  ends_at timestamptz not null,
  -- It follows the clock by way of a workflow, so that the end and the release of alarms are one transaction.
  state text not null default 'scheduled' check (state in ('scheduled', 'active', 'ended'))
);
create index on maintenance (object_id);
create index on maintenance (state) where state <> 'ended';
call announce_changes('maintenance', 'alarms');
