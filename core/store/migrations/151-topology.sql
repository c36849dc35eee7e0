-- What a node says that it hears on each port. A column named *_key holds a port's name in its one spelling.
create table neighbours (
  node_id integer not null references objects on delete cascade,
  protocol text not null check (protocol in ('lldp', 'cdp')),
  local_port text not null,
  local_key text not null,
  name text,
  mac macaddr,
  address inet,
  port text,
  port_key text
);
create index on neighbours (node_id, local_key);
create index on objects (split_part(lower(name), '.', 1)) where class = 'node';

-- The node that each neighbour is, by the first clue that fits exactly one. It is worked out when asked,
-- so that a node which was added or renamed since the discovery is recognised, and hidden, at once.
create view neighbour_peers as
select neighbours.*, coalesce(
  (select id from objects where class = 'node' and lower(objects.name) = lower(neighbours.name)),
  (select min(parent_id) from interface_details join objects on id = object_id
    where interface_details.mac = neighbours.mac and state <> 'absent' having count(distinct parent_id) = 1),
  (select min(id) from objects
    where class = 'node' and lookup_keys(objects.name, aliases, objects.address)
      && array_remove(array[lower(neighbours.name), host(neighbours.address)], null)
    having count(*) = 1),
  (select min(node_id) from node_facts where lower(hostname) = lower(neighbours.name) having count(*) = 1),
  -- One of the two names may lack its domain, but two different domains are two different hosts.
  (select min(id) from objects
    where class = 'node' and split_part(lower(objects.name), '.', 1) = split_part(lower(neighbours.name), '.', 1)
      and (objects.name not like '%.%' or neighbours.name not like '%.%')
    having count(*) = 1)
) as peer_id
from neighbours;

create table arp_entries (
  node_id integer not null references objects on delete cascade,
  address inet not null,
  mac macaddr not null
);
create index on arp_entries (node_id);
create index on arp_entries (address);
create index on arp_entries (mac);

create table mac_entries (
  node_id integer not null references objects on delete cascade,
  mac macaddr not null,
  vlan integer,
  port text not null,
  port_key text not null
);
create index on mac_entries (node_id, port_key);
create index on mac_entries (mac);

create table routes (
  node_id integer not null references objects on delete cascade,
  prefix cidr not null,
  -- Null for a network that the node is on.
  next_hop inet,
  metric bigint not null
);
create index on routes (node_id);

create table map_marks (
  node_id integer primary key references objects on delete cascade,
  x real,
  y real,
  note text not null default ''
);
