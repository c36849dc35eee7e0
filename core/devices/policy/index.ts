export { classify } from './classify';
export { ANY_HOST, type Contact } from './contacts';
export { type CommandRule, commandRule } from './rule-schema';
export { HIDDEN_OUTPUT, hideSecretOutput, printsSecret, WHY_HIDDEN } from './secrets/hide';
export { COMMAND_CLASSES, type CommandClass, type Verdict } from './verdict';
