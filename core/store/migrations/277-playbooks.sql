create table playbooks (
  id integer generated always as identity primary key,
  author_id integer not null references principals,
  plan json not null,
  node_ids integer[] not null,
  alarm_pattern text not null,
  alarm_sources text[] not null,
  max_runs_per_day integer not null,
  cooldown_seconds integer not null,
  max_nodes_at_once integer not null,
  expires_at timestamptz not null,
  state text not null check (state in ('draft', 'watching', 'active', 'suspended', 'retired')),
  -- Why it is suspended or retired.
  reason text,
  -- Its standing approval, while it is active.
  approval_id integer references approvals on delete set null,
  -- When it got its state. It ignores alarms from before.
  since timestamptz not null default now(),
  created_at timestamptz not null default now()
);
create index on playbooks (approval_id);
create index on approvals ((arguments->>'id'), id) where name = 'submit-playbook';

-- What a playbook did about one alarm. The limits are counted from these rows, so they outlive the alarm.
create table playbook_runs (
  id integer generated always as identity primary key,
  playbook_id integer not null references playbooks on delete cascade,
  alarm_id integer not null,
  node_id integer not null,
  watch_only boolean not null,
  state text not null default 'waiting'
    check (state in ('waiting', 'running', 'fixed', 'failed', 'not-sent', 'held-back', 'would-run')),
  reason text,
  run_id integer unique references runs on delete set null,
  change_id integer unique references changes on delete set null,
  -- People and operators leave the alarm to the playbook while this is set.
  holds_alarm boolean not null,
  created_at timestamptz not null default now(),
  started_at timestamptz,
  ended_at timestamptz,
  unique (alarm_id, playbook_id)
);
-- One alarm never causes two runs, whichever playbooks match it.
create unique index on playbook_runs (alarm_id) where not watch_only;
create index on playbook_runs (playbook_id, id);
create index on playbook_runs (playbook_id) where ended_at is null or holds_alarm;
create index on playbook_runs (ended_at);

call announce_changes('playbooks', 'playbooks');
call announce_changes('playbook_runs', 'playbooks');

insert into event_templates (name, description)
values ('SYS_ALARM_HANDED_OVER', 'A playbook did not fix an alarm, and has left it to operators and people');

-- People were told that this approved fix could become a playbook.
alter table approvals add column playbook_suggested boolean not null default false;
