-- The users and groups whose personal messages the channel may be sent in full.
alter table channels add column audience_ids integer[] not null default '{}';
