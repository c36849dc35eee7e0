export { PLATFORMS, type Platform } from '../platforms';
