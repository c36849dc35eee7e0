-- What a model call cost at the prices of its time. A call whose model had no price counts as unpriced.
alter table runs
  add cost double precision not null default 0,
  add unpriced boolean not null default true;
alter table runs alter unpriced set default false;

alter table model_usage
  -- 0 for none.
  add operator_id integer not null default 0,
  add cost double precision not null default 0,
  add unpriced_requests integer not null default 0,
  drop constraint model_usage_pkey,
  add primary key (day, user_id, kind, agent_id, operator_id, provider, model, lane);
update model_usage set unpriced_requests = requests;
