-- When a node is deleted, its changes move to the container above it. They keep the node's name, and their author,
-- who can no longer be found through the node.
alter table state_changes add deleted_node text, add author json;
