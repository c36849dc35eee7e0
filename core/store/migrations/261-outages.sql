-- A provider has a row from a model call that fails to the next one that succeeds.
create table provider_outages (
  provider text primary key,
  reason text not null,
  since timestamptz not null default now(),
  retry_at timestamptz not null,
  -- Set while all the failures are one run's, as the fault may then be in its request.
  only_run_id integer,
  -- The run whose turn it is to try the provider.
  probe_run_id integer,
  -- Set once people have been told. The same people hear that the provider is back.
  told_ids integer[]
);

alter table runs
  -- The provider that a queued run waits for. It gets no place until this is cleared.
  add column waits_for text,
  add column retry_at timestamptz,
  -- Time spent on replies that broke off or were cut, which leave no step.
  add column lost_ms bigint not null default 0,
  -- It holds, or waits for, one of the places for work that needs no model.
  add column without_model boolean not null default false,
  -- It looked at something, but its answer cites nothing.
  add column uncited boolean not null default false;
create index on runs (waits_for) where waits_for is not null;

alter table operators add column disabled_by_failure boolean not null default false;
update operators set disabled_by_failure = true
where not enabled and consecutive_failures >= coalesce(
  (select value::text::integer from settings where name = 'AIOperator.MaxConsecutiveFailures'), 3);
