-- An entry is a signal with the id of the approval, question or alarm that it is about, or a request to cancel.
alter table outbox
  add column name text not null default 'wake' check (name in ('wake', 'decision', 'answer', 'alarm', 'cancel')),
  add column about_id bigint;
