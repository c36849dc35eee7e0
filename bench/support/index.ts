export { atEnd, scratchFolder, withCleanUp } from './clean-up';
export { compare, inTurns, median, percentile, report, secondsOf, timed, until } from './figures';
export { type InstantModel, type InstantReply, startInstantModel } from './instant-model';
export { CLI, configFile, logIn, PASSWORD, startProcess } from './process';
export { type Servers, startServers } from './servers';
export { type Subject, startSubject } from './subject';
export {
  addHost,
  completionOf,
  DEVICE_LOGIN,
  onHost,
  runTask,
  startTask,
  timeApproval,
  timeFirstToken,
} from './work';
