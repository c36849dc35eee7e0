-- A passage's vector also holds its words as they are written, because the start of a word may be longer than its stem.
update document_passages passage
set vector = vector || strip(to_tsvector('simple',
  case when start = 0 then regexp_replace(saved.title, '[[:punct:]]', ' ', 'g') else '' end || ' ' || words))
from documents join document_versions saved on (saved.document_id, saved.version) = (documents.id, documents.version)
where documents.id = passage.document_id;
