create table asset_attributes (
  id integer generated always as identity primary key,
  name text not null unique,
  label text not null,
  type text not null,
  mandatory boolean not null default false,
  "unique" boolean not null default false,
  -- The range of a number, or the length of a string.
  min double precision,
  max double precision,
  choices text[] not null default '{}',
  autofill text
);
insert into asset_attributes (name, label, type, "unique", autofill) values
  ('serial', 'Serial number', 'string', true, 'serial'),
  ('vendor', 'Vendor', 'string', false, 'vendor'),
  ('model', 'Model', 'string', false, 'model'),
  ('ip-address', 'IP address', 'ip', false, 'address'),
  ('mac-address', 'MAC address', 'mac', false, 'mac'),
  ('purchased', 'Purchased', 'date', false, null),
  ('warranty-until', 'Warranty until', 'date', false, null);

create table assets (
  id integer generated always as identity primary key,
  name text not null,
  object_id integer unique references objects on delete set null
);

create table asset_values (
  asset_id integer not null references assets on delete cascade,
  attribute text not null references asset_attributes (name) on delete cascade,
  -- In its one normal spelling, so that equal values compare equal.
  value jsonb not null,
  folded text generated always as (lower(value #>> '{}')) stored,
  primary key (asset_id, attribute)
);
create index on asset_values using hash ((attribute || ' ' || folded));

-- It has no foreign keys, as it outlives what it tells of.
create table asset_changes (
  id bigint generated always as identity primary key,
  time timestamptz not null default now(),
  asset_id integer not null,
  asset_name text not null,
  -- What the asset was linked to at the time. The entry is hidden from those who cannot read that.
  object_id integer,
  operation text not null,
  attribute text,
  old_value jsonb,
  new_value jsonb,
  user_name text,
  run_id integer
);
create index on asset_changes (asset_id, id);
create index on asset_changes (time);

create function log_lost_link() returns trigger language plpgsql as $$
begin
  insert into asset_changes (asset_id, asset_name, object_id, operation, old_value)
  select id, name, old.id, 'unlink', to_jsonb(old.name) from assets where object_id = old.id;
  return old;
end $$;
create trigger log_lost_link before delete on objects for each row execute function log_lost_link();

call announce_changes('asset_changes', 'assets');
call announce_changes('asset_attributes', 'assets');
