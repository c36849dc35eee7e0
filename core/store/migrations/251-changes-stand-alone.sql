-- An approved change runs in a task of its own. This is the call that submitted it, while that waits for the result.
alter table changes add column waiting_call_id integer references calls on delete set null;
create index on changes (waiting_call_id) where waiting_call_id is not null;

-- Set on a call whose work goes on without its run: what the transcript says if the run ends first.
alter table calls add column result_if_stopped text;
