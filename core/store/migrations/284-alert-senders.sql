-- A monitoring system that sends alerts: an API token, and the format that it posts.
create table alert_senders (
  token_id integer not null references tokens on delete cascade,
  format text not null,
  -- Null until its first delivery.
  heard_at timestamptz,
  -- The key of the last alert in its latest delivery. Null if that was a test, or held no alert.
  alert_key text,
  unreadable boolean not null default false,
  primary key (token_id, format)
);
call announce_changes('alert_senders', 'alert-senders');

-- When its user and the admins were last told that it expires.
alter table tokens add column expiry_announced_at timestamptz;
