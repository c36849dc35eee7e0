alter table sign_on_provider
  add column confirm_hours integer not null default 72,
  -- A provider that is set up already shows its people no new consent page.
  add column offline_access text not null default 'preapproved' check (offline_access in ('consent', 'preapproved', 'off'));

alter table identities
  -- The user can do nothing after this time, unless the provider confirms them again.
  add column valid_until timestamptz not null default now() + interval '72 hours',
  -- Their work has been held since that time passed.
  add column lapsed boolean not null default false,
  -- Sealed. Nocturne asks the provider about the person with it.
  add column refresh_token bytea,
  add column checked_at timestamptz not null default now();
