-- A node uses its own, or else that of the nearest container that has one.
create table snmp_logins (
  object_id integer primary key references objects on delete cascade,
  -- version, port, username, authProtocol, privProtocol, context.
  settings jsonb not null,
  -- Sealed JSON: community, authPassword, privPassword.
  secret bytea not null,
  updated_at timestamptz not null default now()
);

-- No index covers what a sample changes, and pages keep room, so that a sample rewrites no index.
create table metrics (
  id integer generated always as identity primary key,
  node_id integer not null references objects on delete cascade,
  name text not null,
  unit text not null,
  origin text not null check (origin in ('snmp', 'ssh', 'script', 'push')),
  oid text,
  command text,
  pattern text,
  script text,
  -- Null leaves it to the SNMP type.
  counter boolean,
  scale double precision not null,
  interval_seconds integer not null,
  enabled boolean not null,
  detect_anomalies boolean not null,
  -- Counts changes to how it is read. What was read before one is dropped.
  revision integer not null default 0,
  -- Null unless it is polled.
  due_at timestamptz,

  value double precision,
  sampled_at timestamptz,
  error text,
  failing_since timestamptz,
  -- The last reading, from which a counter's next rate is counted: raw, time, uptime.
  baseline jsonb,
  -- Why it is anomalous, while it is.
  anomaly text,
  anomalous_since timestamptz,
  -- What the anomaly detector remembers between samples.
  detector jsonb
) with (fillfactor = 60);
create unique index on metrics (node_id, lower(name));

-- An hour of a metric's samples is one row: a month is read from 720 rows, at 12 bytes a sample.
create table metric_hours (
  metric_id integer not null references metrics on delete cascade,
  hour timestamptz not null,
  -- Milliseconds into the hour.
  offsets integer[] not null,
  readings double precision[] not null,
  primary key (metric_id, hour)
);
create index on metric_hours (hour);

create view metric_samples as
select metric_id, hour, hour + offset_ms * interval '1 millisecond' as time, value
from metric_hours, unnest(offsets, readings) as sample(offset_ms, value);

create table thresholds (
  id integer generated always as identity primary key,
  metric_id integer not null references metrics on delete cascade,
  condition text not null check (condition in ('>', '>=', '<', '<=', '=', '!=')),
  value double precision not null,
  samples integer not null,
  severity severity not null,
  active boolean not null default false,
  -- Samples in a row that disagree with `active`.
  streak integer not null default 0
);
create index on thresholds (metric_id);

-- One for each enabled metric that is checked for anomalies.
create table anomaly_profiles (
  metric_id integer primary key references metrics on delete cascade,
  -- These four are null until there are enough samples.
  statistics jsonb,
  settings jsonb,
  chosen_by text check (chosen_by in ('model', 'defaults')),
  built_at timestamptz,
  -- Builds in a row in which the model gave no usable answer.
  failures integer not null default 0,
  due_at timestamptz not null default now()
);

call announce_changes('metrics', 'metrics', '{name,unit,revision,interval_seconds,detect_anomalies,error,anomaly}');
call announce_changes('thresholds', 'metrics', '{condition,value,samples,severity,active}');
