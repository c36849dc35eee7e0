-- The model providers that admins add. Those from a config file or the environment have no row.
create table providers (
  id integer generated always as identity primary key,
  name text not null,
  -- What may be shown: the keys of a provider's section in a config file, without their secrets.
  settings jsonb not null,
  slots text[] not null,
  -- Sealed JSON: the token, and the whole URL or proxy address if it holds a secret.
  secret bytea
);
create unique index on providers (lower(name));

create trigger retire_secret after update of secret or delete on providers
  for each row execute function retire_secret();
call announce_changes('providers', 'providers');
