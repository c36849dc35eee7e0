export { addConnectionOptions, type ConnectionOptions, connect } from './connection';
export { ApiClient } from './http';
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
  addItemAction,
  addList,
  addListing,
  addShow,
  commaSeparated,
  type Filters,
  positiveInteger,
} from './subcommands';
