-- A user whom these rows name is disabled instead of deleted, as one with runs or approvals already is.
alter table alarms drop constraint alarms_handler_id_fkey, add foreign key (handler_id) references principals;
alter table alarm_comments drop constraint alarm_comments_author_id_fkey, add foreign key (author_id) references principals;
alter table incident_comments
  drop constraint incident_comments_author_id_fkey, add foreign key (author_id) references principals;
alter table incident_activity
  drop constraint incident_activity_user_id_fkey, add foreign key (user_id) references principals;
alter table analyses drop constraint analyses_requested_by_fkey, add foreign key (requested_by) references principals;
alter table observations drop constraint observations_reviewer_id_fkey, add foreign key (reviewer_id) references principals;
alter table maintenance drop constraint maintenance_user_id_fkey, add foreign key (user_id) references principals;
alter table document_versions
  drop constraint document_versions_author_id_fkey, add foreign key (author_id) references principals;
