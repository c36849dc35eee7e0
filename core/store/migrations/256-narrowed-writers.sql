-- The rights of the narrowed API token that wrote it. A run that has more rights does not trust it.
alter table memories add column narrowed_to text[];
alter table document_versions add column narrowed_to text[];

update memories set narrowed_to = runs.narrowed_to
from runs where runs.id = run_id and runs.narrowed_to is not null and editor_id is null;
update document_versions set narrowed_to = runs.narrowed_to
from runs where runs.id = run_id and runs.narrowed_to is not null;
