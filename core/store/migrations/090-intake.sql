-- What a sender last said of each alert. It outlives the alarm, to tell a late duplicate from a new problem.
create table alerts (
  -- The alarm's key.
  key text primary key,
  source text not null,
  alarm_id integer references alarms on delete set null,
  -- When the latest episode began, on the sender's own clock or counter.
  began double precision,
  recovered_at timestamptz,
  -- The last notification, or the last time that an Alertmanager's API listed it.
  heard_at timestamptz not null default now(),
  -- What the sender calls itself. It tells Alertmanagers apart, and is never dialled.
  origin text not null default '',
  ever_listed boolean not null default false,
  unlisted_since timestamptz
);
create index on alerts (alarm_id);

alter table alarms
  -- Its sender has stopped repeating it without sending a recovery.
  add stale boolean not null default false,
  -- Silenced or inhibited in Alertmanager.
  add silenced boolean not null default false;

-- An object's names without their domains, and its addresses. The cost makes the planner use the index on
-- small estates too, where a storm would otherwise call this for every pair of alert and node.
create function host_stems(name text, aliases text[], address text) returns text[]
  language sql immutable parallel safe cost 1000
  return array(
    select case
      when key = lower(address) and key like '%:%' then host(split_part(key, '%', 1)::inet)
      when key ~ '^[0-9.]+$|:' then key
      else split_part(key, '.', 1) end
    from unnest(lookup_keys(name, aliases, address)) as key);
create index on objects using gin (host_stems(name, aliases, address)) with (fastupdate = off);
