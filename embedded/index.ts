export { claimDataFolder } from './data-folder';
export { type EmbeddedPostgres, startPostgres } from './postgres';
export { type EmbeddedTemporal, startTemporal } from './temporal';
