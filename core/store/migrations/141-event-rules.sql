-- How many rules' actions stand between this event and one that came from outside.
alter table events add column depth integer not null default 0;

create table event_templates (
  id integer generated always as identity primary key,
  name text not null unique,
  description text not null default '',
  -- Both are null for Nocturne's own events, whose code decides them.
  severity severity,
  message text
);
insert into event_templates (name, description) values
  ('SYS_NODE_DOWN', 'A node stopped answering polls'),
  ('SYS_NODE_UP', 'A node that was down answers again'),
  ('SYS_ALARM_RAISED', 'A new alarm, from any source'),
  ('SYS_ALARM_ESCALATED', 'An active alarm became more severe'),
  ('SYS_ALARM_CLEARED', 'The source of an alarm has recovered'),
  ('SYS_ALARM_ACKNOWLEDGED', 'A person acknowledged an alarm'),
  ('SYS_ALARM_RESOLVED', 'A person resolved an alarm'),
  ('SYS_ALARM_TERMINATED', 'An alarm was ended without a recovery'),
  ('SYS_ALERT_TEST', 'A monitoring system sent a test alert'),
  ('SYS_THRESHOLD_REACHED', 'A metric crossed a threshold'),
  ('SYS_THRESHOLD_REARMED', 'A metric is back within its threshold'),
  ('SYS_ANOMALY_DETECTED', 'A metric left its usual range'),
  ('SYS_ANOMALY_ENDED', 'A metric is back in its usual range'),
  ('SYS_COLLECTION_FAILED', 'A metric cannot be collected'),
  ('SYS_COLLECTION_RESTORED', 'A metric is collected again'),
  ('SYS_MAINTENANCE_MODE_ENTERED', 'A maintenance window began'),
  ('SYS_MAINTENANCE_MODE_LEFT', 'A maintenance window ended'),
  ('SYS_INCIDENT_OPENED', 'A rule or a person opened an incident'),
  ('SYS_AI_OPERATOR_OBSERVATION', 'An operator recorded an observation'),
  ('SYS_AI_OPERATOR_FAILURE', 'An operator keeps failing');

create table server_actions (
  id integer generated always as identity primary key,
  name text not null,
  description text not null default '',
  enabled boolean not null default true,
  -- Its type, and what that type needs.
  action json not null,
  -- Who last said what it does. Scripts and agents run in their name.
  owner_id integer not null references principals
);
create unique index on server_actions (lower(name));

create table event_rules (
  id integer generated always as identity primary key,
  position integer not null,
  name text not null,
  enabled boolean not null default true,

  -- Empty for every event.
  events text[] not null default '{}',
  min_severity severity,
  -- No foreign key: once the object is gone the rule must match nothing, not everything.
  scope_id integer,
  tag text,
  text text,

  alarm json,
  incident json,
  action_ids integer[] not null default '{}',
  max_per_hour integer not null default 60,
  stop boolean not null default false
);

-- When a rule last met each kind of trouble, so that admins hear of a spell of it once.
create table rule_troubles (
  rule_id integer not null references event_rules on delete cascade,
  kind text not null,
  last_at timestamptz not null default now(),
  primary key (rule_id, kind)
);

-- A firing lasts as long as its event, also when its rule is deleted.
create table rule_firings (
  id bigint generated always as identity primary key,
  time timestamptz not null default now(),
  rule_id integer not null,
  rule text not null,
  event_id bigint not null references events on delete cascade,
  conditions json not null,
  -- Why it took no action.
  suppressed text,
  actions json not null,
  -- It counts toward the rule's hourly cap.
  counted boolean not null,
  unique (event_id, rule_id)
);
create index on rule_firings (rule_id, id);
create index on rule_firings (time) where counted;

-- One row while any rule is enabled. A round takes the events between two cursors, in batches by id.
create table event_progress (
  since text not null,
  until text,
  last_id bigint
);

call announce_changes('event_templates', 'event-rules');
call announce_changes('server_actions', 'event-rules');
call announce_changes('event_rules', 'event-rules');
call announce_changes('rule_firings', 'event-rules');
