export { addConnectionOptions, type ConnectionOptions, connect } from './connection';
export { ApiClient, ApiError, withQuery } from './http';
export {
  type Column,
  escapeForTerminal,
  formatDetails,
  formatTable,
  formatValue,
  print,
  printDetails,
  printList,
  printResult,
} from './output';
export { askNewPassword, promptUser } from './prompt';
export {
  addAction,
  addList,
  addListing,
  addShow,
  commaSeparated,
  itemPath,
  positiveInteger,
} from './subcommands';
