import { checkArp, checkDuplicates, checkGateways, checkMissingAddresses, checkSubnets } from './addressing';
import { checkBgp } from './bgp';
import { checkChanges, checkFileTimes, checkOddOnes } from './changes';
import type { Check } from './check';
import { checkHostsFiles, checkResolvers } from './dns';
import { checkLinkQuality, checkLinkStates, checkMtus, checkVlans } from './interfaces';
import { checkDropCounters, checkKernel } from './kernel';
import { checkOspf } from './ospf';
import { checkPaths } from './paths';
import { checkListeners, checkNameServers, checkProcesses } from './services';
import { checkCertificates, checkMounts } from './storage';

/** The checks that judge the state as it is now, with no history and no peers. */
export const STATE_CHECKS: Check[] = [
  checkLinkStates,
  checkMtus,
  checkLinkQuality,
  checkVlans,
  checkDuplicates,
  checkSubnets,
  checkMissingAddresses,
  checkArp,
  checkGateways,
  checkBgp,
  checkOspf,
  checkPaths,
  checkKernel,
  checkDropCounters,
  checkResolvers,
  checkHostsFiles,
  checkNameServers,
  checkListeners,
  checkProcesses,
  checkMounts,
  checkCertificates,
];

export const CHECKS = [...STATE_CHECKS, checkChanges, checkFileTimes, checkOddOnes];
