-- The name of what an admin changed, and its values before and after.
alter table audit add subject text, add changes json;

-- As with alarms and events, a title that may quote other objects is stored beside one that is safe for every reader.
alter table incidents add full_title text, add full_title_scope integer[];
