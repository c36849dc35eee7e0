alter table observations
  add column peak_severity severity not null default 'normal',
  add column recovered_at timestamptz,
  -- An observation outlives its object, under the name that it had.
  add column object_name text,
  drop constraint observations_object_id_fkey,
  add foreign key (object_id) references objects on delete set null;

update observations set peak_severity = severity, object_name = (select name from objects where id = object_id);

-- What an operator said about a finding each time. Rows are never changed.
create table observation_reports (
  id bigint generated always as identity primary key,
  observation_id integer not null references observations on delete cascade,
  run_id integer references runs on delete set null,
  severity severity not null,
  title text not null,
  body text not null,
  evidence json not null,
  time timestamptz not null default now()
);
create index on observation_reports (observation_id, id);
create index on observation_reports (run_id);

insert into observation_reports (observation_id, run_id, severity, title, body, evidence, time)
select id, run_id, severity, title, body, evidence, last_seen_at from observations order by id;
