-- Until this time a playbook is handling the alarm, and nobody is paged for it.
alter table alarms add handled_until timestamptz;

-- A message that quotes a model, for the readers who can read every subtree in its scope. Others read `message`.
alter table alarms add full_message text, add full_message_scope integer[];
alter table events add full_message text, add full_message_scope integer[];

alter table messages
  -- What a reader gets who may not read all of `sight`.
  add fallback_title text,
  add fallback_body text,
  -- Only the named recipients are told, also in Slack.
  add private boolean not null default false;

-- The notices about one page share a key, and are sent in order.
alter table deliveries
  add page_key uuid,
  add page_action text check (page_action in ('trigger', 'acknowledge', 'resolve')),
  add severity severity;
create index on deliveries (page_key, id) where state = 'queued';
