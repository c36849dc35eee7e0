-- The alarms that a task is about. Its runs are briefed on them.
alter table tasks add alarm_ids integer[] not null default '{}';
create index on tasks using gin (alarm_ids) where alarm_ids <> '{}';

-- A runbook can be attached to a node or a container.
alter table attachments
  add object_id integer references objects on delete cascade,
  drop constraint attachments_check,
  add check (num_nonnulls(task_id, chat_id, operator_id, agent_id, object_id) = 1),
  add unique (object_id, document_id);
