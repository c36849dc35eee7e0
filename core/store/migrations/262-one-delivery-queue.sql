-- The Slack app's messages wait in `deliveries` too. Their text and address stay in `slack_posts`, since a card
-- is delivered again each time that it is rewritten.
alter table deliveries
  add slack_post_id integer references slack_posts on delete cascade,
  alter channel_id drop not null,
  alter origin drop not null,
  alter type drop not null,
  alter title drop not null,
  alter body drop not null,
  add check (num_nonnulls(channel_id, origin, type, title, body) = case when slack_post_id is null then 5 else 0 end);
create index on deliveries (slack_post_id) where slack_post_id is not null;

insert into deliveries (slack_post_id, due_at)
select id, due_at from slack_posts where due_at is not null order by id;

alter table slack_posts drop due_at, drop attempts;
