create table settings (
  name text primary key,
  value jsonb not null
);

-- Facts about this installation, such as which Temporal namespace it last spoke to.
create table installation (
  name text primary key,
  value text not null
);

-- Workflows to start or wake. Written with the change that needs it, deleted once Temporal has it.
create table outbox (
  id bigint generated always as identity primary key,
  workflow text not null,
  subject_id integer not null
);
